// top_k, nth_value and segmented_top_k. Their peers sort, but for the standard library's.
#pragma once

#include "peers.hpp"
#include "segment_lengths.hpp"

#include <weft/algorithms/nth_value.hpp>
#include <weft/algorithms/top_k.hpp>

#if WEFT_HAS_CUDA
#include <cub/device/device_radix_sort.cuh>
#else
#include <execution>
#endif

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>

namespace bench {

/// The tasks of one type share their input, which is made again when its shape changes.
template <class System, class T>
class selection_contest {
    using par = weft::parallel<System>;

public:
    explicit selection_contest(std::size_t n) : n_(n), in_(n), out_(n), positions_(n) {}

    void enter_top(std::size_t k, const std::string& name, spread shape) {
        const auto job = named("top " + std::to_string(k) + name, shape,
                               [this, k] { return digest_of(out_, k); });
        job.enter([this, k] {
            weft::top_k<System>(in_.begin(), n_, k, out_.begin(), positions_.begin());
        });
        if constexpr (std::same_as<System, fastest>) {
#if WEFT_HAS_CUDA
            job.enter_peer("CUB", [this] { sort_by_cub(); });
#else
            job.enter_peer("std::par", [this, k] {
                std::partial_sort_copy(std::execution::par, in_.data(), in_.data() + n_,
                                       out_.data(), out_.data() + k, std::greater<>{});
            });
#endif
        }
    }

    void enter_median(const std::string& name, spread shape) {
        const auto job = named("median" + name, shape, [this] { return u64{median_}; });
        job.enter([this] { median_ = weft::nth_value<System>(in_.begin(), n_, n_ / 2); });
        if constexpr (std::same_as<System, fastest>) {
#if WEFT_HAS_CUDA
            job.enter_peer("CUB", [this] {
                sort_by_cub();
                median_ = weft::to_vector(out_.subspan((n_ - 1) / 2, 1))[0];
            });
#else
            // libstdc++'s parallel nth_element takes quadratic time on many equal keys.
            if (shape == spread::few_valued || shape == spread::zipf) return;
            job.enter_peer("std::par", [this] {
                T* const copy = out_.data();
                std::copy_n(std::execution::par, in_.data(), n_, copy);
                std::nth_element(std::execution::par, copy, copy + n_ / 2, copy + n_);
                median_ = copy[n_ / 2];
            });
#endif
        }
    }

    /// No peer has this call. `k` is below the mean length, so the outputs have room.
    void enter_segmented(std::size_t k, const segment_lengths& lengths) {
        auto& offsets = make_owned<weft::allocation<System, u32>>(lengths.offsets(n_));
        const std::size_t segments = offsets.size() - 1;
        auto job = named("segmented top " + std::to_string(k) + " (" + lengths.name + ")",
                         spread::uniform, [=, this] { return digest_of(out_, segments * k); });
        job.prepare = [=, this] {
            prepare(spread::uniform);
            par::fill(out_.begin(), segments * k, 0);
        };
        job.enter([=, this, &offsets] {
            weft::segmented_top_k<System>(in_.begin(), offsets.begin(), segments, k, out_.begin(),
                                          positions_.begin());
        });
    }

private:
    task<System> named(const std::string& name, spread shape, std::function<u64()> digest) {
        return {name, name_of<T>, n_, std::move(digest), [this, shape] { prepare(shape); }};
    }

    void prepare(spread shape) {
        if (std::exchange(held_, static_cast<int>(shape)) != static_cast<int>(shape))
            par::transform(weft::counting_iterator<u64>(0), n_, in_.begin(),
                           sort_key<T>{shape, n_});
    }

#if WEFT_HAS_CUDA
    /// The CUB of CUDA 13.0 has no top-k.
    void sort_by_cub() {
        std::size_t bytes = 0;
        const auto sort = [&](void* storage) {
            require_success(cub::DeviceRadixSort::SortKeysDescending(
                storage, bytes, in_.data(), out_.data(), static_cast<int>(n_)));
        };
        sort(nullptr);
        sort(storage_.allocate(static_cast<std::ptrdiff_t>(bytes)));
    }

    one_block storage_;
#endif

    std::size_t n_;
    weft::allocation<System, T> in_, out_;
    weft::allocation<System, u32> positions_;
    T median_{};
    int held_ = -1;
};

template <class System>
void enter_selection(System, std::size_t n) {
    auto& narrow = make_owned<selection_contest<System, u32>>(n);
    for (const std::size_t k : {std::size_t{1}, std::size_t{100'000}})
        narrow.enter_top(k, "", spread::uniform);
    for (const auto& [name, shape] : {std::pair{"", spread::uniform},
                                      {" (sorted)", spread::sorted},
                                      {" (16 values)", spread::few_valued},
                                      {" (Zipf)", spread::zipf}}) {
        narrow.enter_top(1000, name, shape);
        narrow.enter_median(name, shape);
    }
    for (const segment_lengths& lengths : all_segment_lengths)
        narrow.enter_segmented(3, lengths);
    make_owned<selection_contest<System, u64>>(n).enter_top(1000, "", spread::uniform);
}

} // namespace bench
