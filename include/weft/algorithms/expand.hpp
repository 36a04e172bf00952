#pragma once

#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

namespace weft {
namespace detail {

/// No memory holds this many elements, and twice the number still fits 64 bits.
inline constexpr std::size_t too_many = std::size_t{1} << 62;

/// A negative count is `too_many` too.
struct capped_count {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& count) const {
        return weft::min(cast<std::size_t>(count), std::size_t{too_many});
    }
};

struct capped_sum {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(const U& a, const U& b) const {
        return capped_count{}(a + b);
    }
};

/// Puts a 0 before the scanned counts, and hands out their sum.
template <class System>
struct finish_offsets {
    pointer<System, std::size_t> offsets, total;

    template <class U>
    WEFT_HD void operator()(const U&) const {
        weft::store(offsets, 0, 0u);
        weft::store(total, 0, weft::load(offsets, offsets.size() - 1));
    }
};

/// Writes an offset for each count and one more. It waits for that last, which may be `too_many`.
template <class System, class Counts>
std::size_t offsets_of_counts(Counts counts, pointer<System, std::size_t> offsets) {
    const std::size_t n = offsets.size() - 1;
    parallel<System>::inclusive_scan(transform_iterator(counts, capped_count{}), n,
                                     offsets.begin() + 1, capped_sum{});
    return wait_for<System, std::size_t>("adding up counts", [&](std::size_t* total) {
        run_once<System>(finish_offsets<System>{offsets, {total, 1}});
    });
}

template <class System, class Index>
struct write_segment {
    pointer<System, Index> out;

    template <class U>
    WEFT_HD void operator()(const U& index, const U& segment, const U&) const {
        weft::store(out, index, segment);
    }
};

} // namespace detail

/// Returns each `i` below `n`, `counts[i]` times, in order. A negative count is an error, and so is
/// an `Index` that cannot hold `n - 1`. It waits, to learn the size of the result.
template <class System, std::integral Index = std::size_t, iterator_on<System> Counts>
allocation<System, Index> expand(Counts counts, size_on<System> n) {
    using count = detail::value_of<Counts>;
    static_assert(std::integral<count> && sizeof(count) <= 8,
                  "counts are integers of at most 64 bits");
    detail::require_room("expand", "the input", counts, n.bound());
    const std::size_t size = n.get();
    if (size == 0) return {};
    if (size - 1 > static_cast<std::size_t>(std::numeric_limits<Index>::max()))
        throw invalid_argument(detail::message("expand: ", size, " counts have positions past the ",
                                               "largest ", detail::type_name<Index>()));

    const detail::temporary<System, std::size_t> memory(size + 1);
    const auto offsets = memory.view();
    const std::size_t total = detail::offsets_of_counts(counts, offsets);
    if (total == detail::too_many)
        throw invalid_argument("expand: a count is negative, or the counts add up to 2^62 or more");

    allocation<System, Index> positions(total);
    detail::visit_segments<System>(offsets.begin(), size, total,
                                   detail::write_segment<System, Index>{positions});
    return positions;
}

} // namespace weft
