// The shape of the sample sort on cuda.
#pragma once

#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/common/sample_sort/sorter.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/groups.hpp>
#include <weft/systems/cuda/scan.hpp>
#include <weft/systems/cuda/tuning.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::detail::cuda_impl {

template <class Rank, class Value>
struct sort_shape {
    static constexpr unsigned most_items =
        sizeof(Rank) > 4 ? tuning::wide_sort_items : tuning::sort_items;

    static constexpr unsigned items() { return most_items; }
    static constexpr unsigned threads() { return tuning::sort_threads; }
    static constexpr unsigned subgroups() { return threads() / warp_size; }
    static constexpr unsigned buckets() { return threads(); }
    static constexpr bool is_backwards() { return false; }
    static constexpr sort_shape finishing() { return {}; }
    static constexpr std::size_t resident_groups() {
        return tuning::multiprocessors * tuning::sort_blocks;
    }
    static constexpr std::size_t rows_worth_a_look() { return tuning::rows_worth_a_look; }
    static constexpr std::size_t overfill() { return 1; }
    static constexpr bool has_values() { return rows<Rank, Value>::has_values; }
    static constexpr bool is_suitable() { return true; }
    static void confirm_scan() {}

    template <class Key>
    static constexpr bool wants_rehearsal() {
        return false;
    }

    template <class F>
    WEFT_HD static void with_values(const F& f) {
        if constexpr (has_values())
            f(sample_sort::unit_of<Value>{}, unsigned{sample_sort::units_in<Value>});
    }

    template <class Kernel>
    void launch(std::size_t count, const Kernel& kernel, sample_sort::shared_sizes sizes) const {
        launch_groups<threads(), tuning::sort_blocks>(
            "sort", static_cast<unsigned>(count),
            sample_sort::on_tiles<sort_shape, Kernel>{*this, kernel},
            shared<std::uint32_t>{sizes.room}, shared<std::uint32_t>{sizes.notes},
            shared<Rank>{sizes.ranks});
    }
};

inline std::size_t do_most_small_rows(on<cuda>) {
    return tuning::small_sort_rows;
}

template <class Key, class Value>
sort_shape<rank_of<Key>, Value> do_shape_of_sort(on<cuda>) {
    current_driver<cuda>().require_usable_stream("sort");
    return {};
}

} // namespace weft::detail::cuda_impl
