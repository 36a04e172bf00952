// Where a GPU cuts two sorted inputs into tiles. A pass finds all cuts before the groups start, so
// that none of those waits for a search through global memory.
#pragma once

#include <weft/algorithms/detail/merge_tiles.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// Whether `To` holds every value of `From`.
template <class To, class From>
concept holds_all = std::numeric_limits<To>::digits >= std::numeric_limits<From>::digits &&
                    std::is_signed_v<To> >= std::is_signed_v<From> &&
                    std::is_floating_point_v<To> >= std::is_floating_point_v<From>;

/// A type for the elements of both inputs.
template <class A, class B>
struct merged_type : std::common_type<A, B> {};

template <class A, class B>
    requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
struct merged_type<A, B> {
    using wide = std::conditional_t<std::integral<A> && std::integral<B>, std::int64_t, double>;
    using type =
        std::conditional_t<holds_all<A, B>, A, std::conditional_t<holds_all<B, A>, B, wide>>;
    static_assert(holds_all<type, A> && holds_all<type, B>,
                  "no type holds the elements of both inputs: convert one with a "
                  "transform_iterator");
};

template <class... A, class... B>
struct merged_type<std::tuple<A...>, std::tuple<B...>> {
    using type = std::tuple<typename merged_type<A, B>::type...>;
};

template <class A, class B>
using merged_value = typename merged_type<value_of<A>, value_of<B>>::type;

/// Any Vulkan device has 128 threads in a group.
inline constexpr unsigned merge_threads = 128;

/// An odd number, so that threads do not meet in a bank of shared memory. The more items, the
/// fewer searches, and `Bytes` a thread keeps a tile within any Vulkan device's 15 KB.
template <class System, class Key, std::size_t Bytes = 92>
inline constexpr unsigned merge_items =
    (std::max<std::size_t>(Bytes / std::max<std::size_t>(staged_bytes<System, Key>, 4), 1) - 1) | 1;

/// The positions in both inputs at which a tile begins.
template <class U>
struct cut {
    U in_a, in_b;
};

template <class System, class A, class B, class Less>
struct sorted_inputs {
    using key = merged_value<A, B>;

    A a;
    size_on<System> n;
    B b;
    size_on<System> m;
    Less less;
    pointer<System, std::size_t> cuts{}; ///< Two numbers for each tile, and for the end.

    template <class U>
    WEFT_HD U size() const {
        return U(weft::load(n)) + U(weft::load(m));
    }

    template <class It, class U>
    WEFT_HD static auto key_at(const It& first, const U& i) {
        return as_item<lane<key, U>>(weft::load(first, i));
    }

    /// Finds the cut of the merge path before `tile`, where tiles are `Step` elements apart. It
    /// keeps what `adjust` makes of that.
    template <unsigned Step, class U, class Adjust>
    WEFT_HD void find_cut(const U& tile, const Adjust& adjust) const {
        const auto in_a = [&](const U& i) { return key_at(a, i); };
        const auto in_b = [&](const U& j) { return key_at(b, j); };
        const U a_size = weft::load(n), b_size = weft::load(m);
        const U diagonal = weft::min(tile * Step, a_size + b_size);
        const auto is_taken = [&](const U& i) {
            return !call_on_lanes(less, in_b(diagonal - 1u - i), in_a(i));
        };

        // All tiles first probe the same few keys, `Step` apart in both inputs, which stay in the
        // cache. A plain search misses it three times as often.
        const U low = weft::max(diagonal, b_size) - b_size, high = weft::min(diagonal, a_size);
        const U next =
            Step * weft::partition_point<U>((low + (Step - 1)) / Step, (high + (Step - 1)) / Step,
                                            [&](const U& k) { return is_taken(k * Step); });
        const U i = weft::partition_point<U>(weft::max(low + (Step - 1), next) - (Step - 1),
                                             weft::min(high, next), is_taken);

        const cut<U> found = adjust(cut<U>{i, diagonal - i}, in_a, in_b, b_size, less);
        weft::store(cuts, 2u * tile, found.in_a);
        weft::store(cuts, 2u * tile + 1u, found.in_b);
    }

    /// Even if the inputs are not sorted, the stretches lie within them and have at most `most`.
    template <class Group>
    WEFT_HD merge_stretches<Group> stretches(const count_in<Group>& tile, unsigned most) const {
        using position = lane<std::size_t, Group>;
        const auto bound = [&](unsigned k) { return position(weft::load(cuts, 2u * tile + k)); };
        const position a_first = bound(0), b_first = bound(1);
        const position a_count = weft::min(weft::max(bound(2), a_first) - a_first, most);
        const position b_count = weft::min(weft::max(bound(3), b_first) - b_first, most - a_count);
        return {a_first, b_first, cast<std::uint32_t>(a_count), cast<std::uint32_t>(b_count)};
    }
};

} // namespace weft::detail
