// The first elements of a stable sort, without sorting the rest.
#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/pure_order.hpp>
#include <weft/algorithms/detail/select.hpp>
#include <weft/algorithms/detail/temporary_columns.hpp>
#include <weft/algorithms/detail/top_segments.hpp>
#include <weft/algorithms/stable_sort.hpp>
#include <weft/parallel.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

namespace weft {
namespace detail {

/// The type in which positions are sorted on their way to `Positions`.
template <class System, class Positions>
using position_for =
    std::conditional_t<!is_discard<Positions> && std::integral<value_of<Positions>> &&
                           sizeof(value_of<Positions>) <= 4,
                       std::uint32_t, selection::position_on<System>>;

template <class System, class In, class Out, class Positions>
void require_top_outputs(std::string_view call, const In& first, std::size_t n, const Out& out,
                         const Positions& out_positions, std::size_t results) {
    require_room(call, "the input", first, n);
    require_room(call, "the output", out, results);
    require_room(call, "the output of positions", out_positions, results);
    require_apart<System>(call, first, n, zip_iterator(out, out_positions), results);
    selection::require_positions<System>(call, n);
    if (!is_discard<Positions> && n > 0) require_positions_fit<value_of<Positions>>(call, n - 1);
}

/// Whether the element at `i` goes no later than the one at `last`.
template <class In, class Less>
struct is_up_to {
    In first;
    Less less;
    std::size_t last;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return !selection::goes_before(less, weft::load(first, U(last)), U(last),
                                       weft::load(first, i), i);
    }
};

/// For a large `k`: selects the last element, copies those up to it in their order, and sorts them.
template <class System, class In, class Out, class Positions, class Less>
void top_by_sorting(In first, std::size_t n, std::size_t k, Out out, Positions out_positions,
                    Less less) {
    using par = parallel<System>;
    using position = position_for<System, Positions>;
    const is_up_to<In, Less> is_wanted{
        first, less, selection::nth_position<System>("top_k", first, n, k - 1, less)};
    temporary_columns<System, value_of<In>> values(k);
    temporary_columns<System, position> positions(k);
    const zip_iterator rows(values.begin(), positions.begin());
    if (par::copy_flagged(zip_iterator(first, counting_iterator<position>(0)), n, rows,
                          transform_iterator(counting_iterator<std::size_t>(0), is_wanted)) != k)
        selection::refuse_order("top_k");
    stable_sort_by_key<System>(values.begin(), k, positions.begin(), less);
    par::transform(values.begin(), k, out, std::identity{});
    par::transform(positions.begin(), k, out_positions, std::identity{});
}

} // namespace detail

/// Writes the `k` largest elements to `out`, the largest first, and where they are in the input to
/// `out_positions`. Ties go by position, and NaNs come last. With an `order`, such as
/// `weft::ascending` or a comparison, they are the first `k` of a stable sort by that.
///
/// `k` is at most `n`. Either output may be a `discard_iterator`, and neither overlaps the input.
/// The call may wait.
template <class System, iterator_on<System> In, output_on<System> Out, output_on<System> Positions,
          class Order = descending_t>
void top_k(In first, size_on<System> n, std::size_t k, Out out, Positions out_positions,
           Order order = {}) {
    const std::size_t size = n.get();
    if (k > size)
        throw invalid_argument(
            detail::message("top_k: k is ", k, ", but there are ", size, " elements"));
    detail::require_top_outputs<System>("top_k", first, n.bound(), out, out_positions, k);
    const auto less = detail::pure_order<System, detail::value_of<In>>(order);
    if (k > detail::selection::most_ranks)
        detail::top_by_sorting<System>(first, size, k, out, out_positions, less);
    else if (k > 0)
        detail::selection::select_ranks<System>("top_k", first, size, 0, k, less, out,
                                                out_positions);
}

/// `top_k` of each segment `s`, which has the elements from `offsets[s]` up to `offsets[s + 1]`.
/// Its results begin at place `s * k` of each output, and their positions count from `first`. A
/// segment of fewer than `k` elements leaves the rest of its places unchanged.
template <class System, iterator_on<System> In, iterator_on<System> Offsets, output_on<System> Out,
          output_on<System> Positions, class Order = descending_t>
void segmented_top_k(In first, Offsets offsets, size_on<System> segments, std::size_t k, Out out,
                     Positions out_positions, Order order = {}) {
    constexpr std::string_view call = "segmented_top_k";
    const auto extent = detail::check_offsets(call, offsets, segments);
    std::size_t places = 0;
    if (__builtin_mul_overflow(segments.bound(), k, &places)) places = SIZE_MAX;
    detail::require_top_outputs<System>(call, first, extent.last, out, out_positions, places);
    if (places == 0 || extent.longest == 0) return;
    detail::require_apart<System>(call, offsets, segments.bound() + 1,
                                  zip_iterator(out, out_positions), places);

    detail::selection::top_of_segments<System, detail::position_for<System, Positions>>(
        first, offsets, extent, k, detail::selection::outputs<Out, Positions>{out, out_positions},
        order);
}

} // namespace weft
