// histogram on the host: each thread counts tiles of the input into a tally of its own, a block at
// a time, and the tallies are added up.
#pragma once

#include <weft/algorithms/detail/histogram_blocks.hpp>
#include <weft/algorithms/detail/histogram_tallies.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/dispatch/serial_copy.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace weft::detail {

/// Up to 2^31 elements, which threads count between them.
template <class System, class In>
class histogram_input {
    using value = std::conditional_t<std::same_as<value_of<In>, bool>, std::uint8_t, value_of<In>>;
    using bin = std::make_unsigned_t<value>; // in which negative elements come after the last bin

public:
    histogram_input(In first, std::size_t n, std::size_t bins)
        : first_(first), n_(n), system_(vetting<System>(n).iterator(first).system()),
          last_(static_cast<bin>(bins - 1)) {}

    /// Counts tiles until none is left.
    template <class Tally>
    [[gnu::always_inline]] void count_into(Tally&& tally) {
        using histogram_tuning::block;
        const rules_scope pure({.must_be_pure = true});
        const bin last = last_;
        bin staged[block];
        for (std::size_t at = take_tile(); at < n_; at = take_tile()) {
            for (const std::size_t end = std::min(at + histogram_tuning::tile, n_); at < end;
                 at += block) {
                const std::size_t size = std::min(block, end - at);
                const bin* const values = read(at, size, staged);
                size == block ? count_block(values, last, tally)
                              : count_each(values, size, last, tally);
            }
        }
        tally.finish();
    }

private:
    std::size_t take_tile() {
        return taken_.fetch_add(histogram_tuning::tile, std::memory_order_relaxed);
    }

    [[gnu::always_inline]] const bin* read(std::size_t at, std::size_t size, bin* staged) const {
        if constexpr (one_of<In, value*, const value*> &&
                      one_of<value, bin, std::make_signed_t<bin>>) {
            const std::size_t ahead = at + histogram_tuning::bytes_ahead / sizeof(bin);
            if (ahead + histogram_tuning::block <= n_) {
                for (std::size_t k = 0; k < histogram_tuning::block; k += 64 / sizeof(bin))
                    __builtin_prefetch(first_ + ahead + k);
            }
            return reinterpret_cast<const bin*>(first_ + at);
        } else {
            copy_serially(system_, first_, at, size, staged);
            return staged;
        }
    }

    In first_;
    std::size_t n_;
    on<System> system_;
    bin last_;
    alignas(64) std::atomic<std::size_t> taken_{0};
};

// The lambdas below are inlined so that they are compiled for the system's instructions.

/// Gives each of `workers` threads `copies` cleared rows of `Counter`, calls `count(first row,
/// stride)` on it, and adds all rows to `counts`.
template <class Counter, class System, class Count, class F>
void count_in_rows(std::size_t workers, std::size_t copies, pointer<System, Count> counts,
                   F count) {
    using histogram_tuning::block;
    const std::size_t blocks = divide_up(counts.size(), block);
    // The gap keeps threads off each other's cache lines, and copies off each other's sets.
    const std::size_t stride = blocks * block + 128 / sizeof(Counter);
    const temporary<System, Counter> rows(workers * copies * stride);
    parallel<System>::for_each(workers, [&](std::size_t worker) __attribute__((always_inline)) {
        Counter* const own = rows.data() + worker * copies * stride;
        std::fill_n(own, copies * stride, 0);
        count(own, copies > 1 ? stride : 0);
    });

    // A task adds up about a tile of counters.
    const std::size_t each = divide_up(histogram_tuning::tile / block, workers * copies);
    parallel<System>::for_each(
        divide_up(blocks, each), [&](std::size_t task) __attribute__((always_inline)) {
            const std::size_t end = std::min((task + 1) * each * block, counts.size());
            for (std::size_t first = task * each * block; first < end; first += block) {
                std::uint32_t sums[block] = {};
                for (std::size_t row = first; row < rows.size(); row += stride)
                    for (std::size_t k = 0; k < block; ++k)
                        sums[k] += rows.data()[row + k];
                std::transform(sums, sums + std::min(block, end - first), counts.data() + first,
                               counts.data() + first, std::plus<Count>{});
            }
        });
}

/// Adds up to 2^31 elements to `counts`, with the tally that suits the number of bins. There
/// is at least one, and none beyond the greatest value of the elements' type.
template <class System, class In, class Count>
void count_on_threads(In first, std::size_t n, pointer<System, Count> counts) {
    using namespace histogram_tuning;
    const std::size_t bins = counts.size();
    const std::size_t workers = std::min(divide_up(n, tile), current_driver<System>().threads());
    const rules_scope may_write({});
    histogram_input<System, In> input(first, n, bins);

    if (n <= tile) {
        parallel<System>::for_each(1, [&](int) __attribute__((always_inline)) {
            input.count_into(word_tally<Count>(counts.data(), 0));
        });
    } else if (bins <= std::min(word_bins, n / workers)) {
        const std::size_t copies = bins <= copied_bins ? word_tally<std::uint32_t>::turns : 1;
        count_in_rows<std::uint32_t>(
            workers, copies, counts,
            [&](std::uint32_t* own, std::size_t stride)
                __attribute__((always_inline)) { input.count_into(word_tally(own, stride)); });
    } else if (workers * bins <= std::min(private_bytes, bytes_per_element * n)) {
        count_in_rows<std::uint8_t>(
            workers, 1, counts, [&](std::uint8_t* own, std::size_t) __attribute__((always_inline)) {
                shared_tally<Count> carries(counts);
                input.count_into(byte_tally<Count>{own, carries});
            });
    } else {
        parallel<System>::for_each(workers, [&](std::size_t) __attribute__((always_inline)) {
            input.count_into(shared_tally<Count>(counts));
        });
    }
}

} // namespace weft::detail
