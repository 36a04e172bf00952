// histogram beside CUB's on a GPU, and beside a plain loop with private bins on the host.
#pragma once

#include "contest.hpp"
#include "inputs.hpp"

#include <weft/algorithms/histogram.hpp>

#if WEFT_HAS_CUDA
#include "cub_peer.cuh"
#endif

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

enum class bin_spread { uniform, all_in_one, zipf };

/// The bin of the element at an index, of 2 to the power `bits`.
struct random_bin {
    using is_lanewise = void;
    bin_spread shape;
    u32 bits;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        const auto noise = scrambled(index);
        auto bin = weft::cast<u32>(noise >> 32) >> (32 - bits);
        if (shape == bin_spread::all_in_one) bin = 1u;
        // Each octave is as likely as the next, so the chance of k goes as 1 / k.
        if (shape == bin_spread::zipf)
            bin = (bin | 1u << (bits - 1)) >> ((noise & 0xffffu) * bits >> 16);
        return bin;
    }

    bool operator==(const random_bin&) const = default;
};

/// Each thread counts an equal share into bins of its own, which are ready, and then adds up some.
template <class T>
void plain_histogram(const T* values, std::size_t n, u32* counts, std::size_t bins,
                     std::vector<std::vector<u32>>& copies) {
    const std::size_t threads = copies.size();
    tbb::parallel_for(std::size_t{0}, threads, [&](std::size_t k) {
        copies[k].assign(bins + 32, 0); // so that threads share no cache line
        u32* const own = copies[k].data();
        const std::size_t limit = bins;
        for (const T *at = values + n * k / threads, *end = values + n * (k + 1) / threads;
             at != end; ++at)
            if (*at < limit) ++own[*at];
    });
    using range = tbb::blocked_range<std::size_t>;
    tbb::parallel_for(range(0, bins, 4096), [&](const range& part) {
        std::fill(counts + part.begin(), counts + part.end(), 0);
        for (const std::vector<u32>& own : copies)
            for (std::size_t bin = part.begin(); bin < part.end(); ++bin)
                counts[bin] += own[bin];
    });
}

/// The cases of one size and type share their input, which is made again when the case changes.
template <class System, class T>
class histogram_contest {
    using par = weft::parallel<System>;

public:
    histogram_contest(std::size_t n, const std::vector<u32>& bin_bits) : values_(n) {
        for (const u32 bits : bin_bits)
            for (const auto& [name, shape] : {std::pair{"uniform", bin_spread::uniform},
                                              {"one", bin_spread::all_in_one},
                                              {"Zipf", bin_spread::zipf}})
                enter_case("histogram " + std::to_string(1u << bits) + " (" + name + ")",
                           {shape, bits});
    }

private:
    void enter_case(const std::string& task, random_bin input) {
        const std::size_t n = values_.size(), bins = std::size_t{1} << input.bits;
        auto& counts = make_owned<weft::allocation<System, u32>>(bins);
        const auto contend = [&](std::string contender, std::function<void()> run) {
            enter({task, sizeof(T) == 1 ? "u8" : "u32", n, std::move(contender),
                   [this, input] { prepare(input); }, std::move(run),
                   [&counts] {
                       const u64 digest = digest_of(counts, counts.size());
                       par::fill(counts.begin(), counts.size(), 7);
                       return digest;
                   }});
        };
        contend(std::string(System::name), [this, n, &counts] {
            weft::histogram<System>(values_.begin(), n, counts);
            par::synchronize();
        });
        if constexpr (std::same_as<System, weft::cpu>)
            contend("plain", [this, n, bins, &counts] {
                copies_.resize(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
                plain_histogram(values_.data(), n, counts.data(), bins, copies_);
            });
#if WEFT_HAS_CUDA
        if constexpr (std::same_as<System, weft::cuda>) {
            const auto cub_histogram = [this, n, top = static_cast<int>(bins),
                                        &counts](void* storage, std::size_t bytes) {
                check(cub::DeviceHistogram::HistogramEven(storage, bytes, values_.data(),
                                                          counts.data(), top + 1, 0, top,
                                                          static_cast<int>(n)));
                return bytes;
            };
            // CUB keeps a copy of the bins for each block, and indexes them all with an int.
            const std::size_t needed = cub_histogram(nullptr, 0);
            if (needed / sizeof(u32) > INT32_MAX) return;
            storage_.resize(std::max(needed, storage_.size()));
            contend("CUB", [this, cub_histogram] {
                cub_histogram(storage_.data(), storage_.size());
                check(cudaStreamSynchronize(nullptr));
            });
        }
#endif
    }

    void prepare(random_bin input) {
        if (std::exchange(held_, input) != input)
            par::transform(weft::counting_iterator<u64>(0), values_.size(), values_.begin(), input);
        par::synchronize();
    }

    weft::allocation<System, T> values_;
    random_bin held_{};
    std::vector<std::vector<u32>> copies_;           ///< The plain loop's.
    weft::allocation<System, std::uint8_t> storage_; ///< CUB's.
};

/// cpu brings the plain loop along, and cuda CUB.
template <class System>
void enter_histogram() {
    const bool is_small = weft::host_system<System> && tbb::this_task_arena::max_concurrency() < 8;
    const std::size_t n = is_small ? 20'000'000 : 200'000'000;
    make_owned<histogram_contest<System, u32>>(n, std::vector<u32>{2, 8, 12, 16, 22});
    make_owned<histogram_contest<System, std::uint8_t>>(n, std::vector<u32>{8});
    make_owned<histogram_contest<System, u32>>(std::size_t{1'000'000}, std::vector<u32>{2, 8, 16});
}

} // namespace bench
