// What the primitives do with whole elements, whatever their type: change, compare and return them.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/vulkan/trace/access.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <limits>
#include <tuple>
#include <utility>

namespace weft::detail::vulkan_impl {

/// An element as `for_each` passes it. A zip gives references, as it does on scalars.
template <class It, class Lanes>
decltype(auto) changeable(const It&, Lanes& x) {
    return (x);
}

template <class... Its, class Lanes>
auto changeable(const zip_iterator<Its...>& it, Lanes& x) {
    return map_parts<Lanes>([&](auto k) -> decltype(auto) {
        return changeable(std::get<k>(it.parts()), std::get<k>(x));
    });
}

inline bool is_assigned(trace_id variable) {
    return std::ranges::any_of(trace::current().operations, [&](const operation& op) {
        return op.kind == role::assignment && op.operands[0] == variable;
    });
}

/// Stores only the numbers that have changed, so that a functor does not undo a `store` of its own.
template <class It, class Lanes>
void write_back(const It& it, const traced_index& i, const Lanes& before, const Lanes& now) {
    if constexpr (is_writable<It> && !is_record<Lanes>) {
        for_each_place<Lanes>([&](auto k) {
            const auto &old = number_at(k, before), &fresh = number_at(k, now);
            if (!is_assigned(fresh.storage().id)) return;
            trace& out = trace::current();
            out.statement("if ({0} != {1}) {",
                          trace_ids(to_bits(old.storage()), to_bits(fresh.storage())));
            store_number<value_of<It>>(address_at(it, i), k, fresh);
            out.statement("}");
        });
    }
}

template <class... Its, class Lanes>
void write_back(const zip_iterator<Its...>& it, const traced_index& i, const Lanes& before,
                const Lanes& now) {
    for_each_part<Lanes>([&](auto k) {
        write_back(std::get<k>(it.parts()), i, std::get<k>(before), std::get<k>(now));
    });
}

/// `a == b`. Floating keys are compared as bits, because a device may take subnormals for zero.
template <class Lanes>
traced<bool> keys_are_equal(const Lanes& a, const Lanes& b) {
    using key = plain_t<Lanes>;
    if constexpr (is_tuple<key>) {
        return std::apply(
            [](const auto&... equal) { return (equal && ...); },
            map_parts<key>([&](auto k) { return keys_are_equal(std::get<k>(a), std::get<k>(b)); }));
    } else if constexpr (!std::floating_point<key>) {
        static_assert(
            requires {
                { a == b } -> std::same_as<traced<bool>>;
            }, "on vulkan, keys are numbers, tuples, or aggregate templates with an operator== "
               "that returns weft::lane<bool, F>");
        return a == b;
    } else {
        using bits = rank_of<key>;
        constexpr bits magnitude = ~bits{0} >> 1,
                       infinity = std::bit_cast<bits>(std::numeric_limits<key>::infinity());
        const auto x = weft::bit_cast<bits>(a), y = weft::bit_cast<bits>(b);
        const auto either = (x | y) & magnitude;
        return (either == 0u) | ((x == y) & (either <= infinity));
    }
}

/// On the host: the `T` whose words a kernel has written. It moves `words` past them.
template <class T>
T from_words(const std::byte*& words) {
    if constexpr (is_tuple<T>) {
        return map_parts<T>([&](auto k) { return from_words<std::tuple_element_t<k, T>>(words); });
    } else if constexpr (lane_struct<T>) {
        return from_numbers<T>([&](auto k) { return from_words<number_type<k, T>>(words); });
    } else {
        T number;
        std::memcpy(&number, std::exchange(words, words + 4 * words_in<T>), sizeof number);
        return number;
    }
}

} // namespace weft::detail::vulkan_impl
