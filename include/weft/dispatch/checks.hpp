// The checks of a call's iterators. Each takes a few comparisons, whatever the size.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/columns.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/leaves.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::detail {

[[noreturn, gnu::noinline, gnu::cold]] inline void
refuse_room(std::string_view call, std::string_view what, std::size_t room, std::size_t n) {
    throw invalid_argument(
        message(call, ": ", what, " has room for ", room, " elements, but the call needs ", n));
}

[[noreturn, gnu::noinline, gnu::cold]] inline void
refuse_count(std::string_view call, std::string_view type, std::size_t n) {
    throw invalid_argument(message(call, ": ", n,
                                   " elements of a counting_iterator pass the largest ", type,
                                   "; count in a wider type"));
}

/// It follows the name of a call, also within the string literals that kernels report.
#define WEFT_OVERLAP_TEXT                                                                          \
    ": an output overlaps an input or another output; give it memory of its own"

[[noreturn, gnu::noinline, gnu::cold]] inline void refuse_overlap(std::string_view call) {
    throw invalid_argument(message(call, WEFT_OVERLAP_TEXT));
}

/// `what` names `it` in the message.
template <class It>
void require_room(std::string_view call, std::string_view what, const It& it, std::size_t n) {
    constexpr std::size_t most = PTRDIFF_MAX; // a negative size arrives as more
    for_each_leaf(it, [&]<class Leaf>(const Leaf& leaf) {
        const std::size_t room = std::min(detail::leaf_room(leaf), most);
        if (n <= room) return;
        if constexpr (requires { leaf.start(); }) {
            if (n <= most) refuse_count(call, type_name<value_of<Leaf>>(), n);
        }
        refuse_room(call, what, room, n);
    });
}

/// Whether `n` elements of `in` and `out_n` of `out` share no memory.
template <class System, class In, class Out>
bool are_apart(const In& in, std::size_t n, const Out& out, std::size_t out_n) {
    if (n == 0 || out_n == 0) return true;
    const clearance found = clearance_of<System>(out, out_n, in, n);
    return !found.in_place && found.elements >= out_n;
}

/// For a call that gives positions up to `largest` as a `Position`.
template <class Position>
void require_positions_fit(std::string_view call, std::size_t largest) {
    if constexpr (std::is_arithmetic_v<Position>) {
        if (std::cmp_greater(std::bit_width(largest), std::numeric_limits<Position>::digits))
            throw invalid_argument(message(call, ": positions up to ", largest,
                                           " need a wider type than ", type_name<Position>()));
    }
}

/// For a call that reads `in` while it writes `out`, and in another order.
template <class System, class In, class Out>
void require_apart(std::string_view call, const In& in, std::size_t n, const Out& out,
                   std::size_t out_n) {
    if (!are_apart<System>(in, n, out, out_n)) refuse_overlap(call);
}

[[gnu::noinline]] inline void require_count_clear(std::string_view call, const std::size_t* count,
                                                  column written, std::size_t room) {
    const column own{reinterpret_cast<std::uintptr_t>(count), sizeof *count, column::forwards};
    if (own.clear_of(1, written, room) == 0) refuse_overlap(call);
}

/// Tiles read the count while others write, so it must not lie among the `room` elements of `out`.
template <class System, class Out>
inline void require_count_apart(std::string_view call, size_on<System> n, const Out& out,
                                std::size_t room) {
    if (n.count().empty() || room == 0) return;
    for_each_column<System>(out, [&](const column& written) {
        require_count_clear(call, n.count().data(), written, room);
    });
}

/// For a call that writes one element for each that it reads, and so can work in place.
template <class System, class In, class Out>
inline void require_one_to_one(std::string_view call, const In& first, size_on<System> size,
                               const Out& out) {
    const std::size_t n = size.bound();
    if (n == 0) return;
    require_room(call, "the input", first, n);
    require_room(call, "the output", out, n);
    if (clearance_of<System>(out, n, first, n).elements < n) refuse_overlap(call);
    require_count_apart(call, size, out, n);
}

template <class It>
std::size_t checked_distance(std::string_view call, const It& first, const It& last) {
    if (last - first < 0)
        throw invalid_argument(
            message(call, ": the end lies ", first - last, " elements before the start"));
    return static_cast<std::size_t>(last - first);
}

/// Lends the caller's `scratch` to a call, once it knows that no column of `data` lies in it.
template <class System, class... Its>
[[nodiscard]] lent_scratch<System> lend(std::string_view call,
                                        allocation<System, std::uint8_t>& scratch, std::size_t n,
                                        const Its&... data) {
    const column own{reinterpret_cast<std::uintptr_t>(scratch.data()), 1, column::forwards};
    const auto check = [&](const column& other) {
        if (other.clear_of(1, own, scratch.capacity()) == 0)
            throw invalid_argument(message(
                call, ": the scratch overlaps an input or an output; give it memory of its own"));
    };
    if (n > 0) (for_each_column<System>(data, check), ...);
    return lent_scratch<System>(scratch);
}

/// Gives the outputs of a `reduce_by_key` the size of its input.
template <class Keys, class Values, class OutKeys, class OutValues>
void fit_outputs(Keys keys, Values values, OutKeys& out_keys, OutValues& out_values) {
    require_same_size("reduce_by_key", "keys", keys.size(), "values", values.size());
    if (overlaps(keys, out_keys) || overlaps(keys, out_values) || overlaps(values, out_keys) ||
        overlaps(values, out_values))
        refuse_overlap("reduce_by_key");
    out_keys.resize(keys.size());
    out_values.resize(keys.size());
}

} // namespace weft::detail
