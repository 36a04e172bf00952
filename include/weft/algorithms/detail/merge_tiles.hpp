// One tile of a merge, by a group of a GPU.
//
// The merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012) cuts two sorted inputs into tiles
// that have equally many elements, and that can be merged independently.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail {

template <class T, std::size_t... k>
constexpr std::size_t bytes_in_words(std::index_sequence<k...>) {
    return (std::max<std::size_t>(sizeof(number_type<k, T>), 4) + ... + 0);
}

/// The bytes of a `T` in shared memory, where a traced system gives each number at least a word.
template <class System, class T>
inline constexpr std::size_t staged_bytes = std::max(
    sizeof(T),
    bytes_in_words<T>(std::make_index_sequence<traces_functors<System> ? number_count<T> : 0>{}));

/// A tile is `a_count` elements from `a[a_first]` on, and `b_count` from `b[b_first]` on.
template <class Group>
struct merge_stretches {
    lane<std::size_t, Group> a_first, b_first;
    count_in<Group> a_count, b_count;
};

/// The elements from a thread's own 64-bit position on. A constant `ahead` costs no instruction.
template <class It, class U>
class thread_cursor {
public:
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD thread_cursor(const It& first, const U& position)
        : first_(first + moved_by(position)), position_(position - moved_by(position)) {}

    WEFT_HD auto read(unsigned ahead) const {
        return read_element<engine_of<U>>(first_, position_, ahead);
    }

    /// Reads here or at `other`, which has the same iterator.
    WEFT_HD auto read_either(const lane<bool, U>& is_here, const thread_cursor& other,
                             unsigned ahead) const {
        if constexpr (is_varying<U>)
            return read_element<engine_of<U>>(
                first_, weft::select(is_here, position_, other.position_), ahead);
        else
            return thread_cursor(is_here ? *this : other).read(ahead);
    }

    template <class Value>
    WEFT_HD void write(unsigned ahead, const Value& value) const {
        write_element<engine_of<U>>(first_, position_, value, ahead);
    }

private:
    /// A scalar moves the iterator once, or nvcc would work out the address under each condition.
    WEFT_HD static std::ptrdiff_t moved_by([[maybe_unused]] const U& position) {
        if constexpr (is_varying<U>)
            return 0;
        else
            return static_cast<std::ptrdiff_t>(position);
    }

    It first_;
    U position_;
};

template <class T>
WEFT_HD inline T* array_start(T* first) {
    return first;
}

template <class System, class T>
WEFT_HD inline T* array_start(const memory_iterator<System, T>& first) {
    return first.get();
}

/// Two arrays of one type of number, which lie a whole number of elements apart.
template <class A, class B>
concept like_arrays =
    lane_scalar<value_of<A>> && std::same_as<value_of<A>, value_of<B>> &&
    requires(const A& a, const B& b) { detail::array_start(a) - detail::array_start(b); };

/// The index at which `a` reaches the first element of `b`. It wraps around if that lies before.
template <class A, class B>
WEFT_HD inline std::size_t index_of_array(const A& a, const B& b) {
    const auto bytes = reinterpret_cast<std::intptr_t>(array_start(b)) -
                       reinterpret_cast<std::intptr_t>(array_start(a));
    return static_cast<std::size_t>(bytes / std::intptr_t{sizeof(value_of<A>)});
}

/// Copies the two stretches to `staging`, one after the other. It passes no barrier.
template <std::size_t Items, class Group, class Staging, class A, class B>
WEFT_HD inline void stage_stretches(Group group, Staging staging, const A& a, const B& b,
                                    const merge_stretches<Group>& tile) {
    using key = lane<typename Staging::value_type, Group>;
    const auto thread = group.thread();
    const thread_cursor in_a(a, tile.a_first + thread);
    const auto b_position = tile.b_first + thread - tile.a_count;
    const auto left_in_a = cast<int>(tile.a_count - thread),
               left = left_in_a + cast<int>(tile.b_count);
    auto items = blank_items<key, Items>();
    if constexpr (like_arrays<A, B>) {
        // Of two loads into one item, the second waits for the first. That costs vulkan up to 20%.
        const thread_cursor in_b(a, b_position + index_of_array(a, b));
        unrolled<Items>([&](unsigned k) {
            const unsigned ahead = k * Group::size();
            const auto is_in_a = left_in_a > static_cast<int>(ahead);
            weft::if_(left > static_cast<int>(ahead),
                      [&] { items[k] = as_item<key>(in_a.read_either(is_in_a, in_b, ahead)); });
        });
    } else {
        const thread_cursor in_b(b, b_position);
        unrolled<Items>([&](unsigned k) {
            const unsigned ahead = k * Group::size();
            const auto is_in_a = left_in_a > static_cast<int>(ahead);
            weft::if_(is_in_a, [&] { items[k] = as_item<key>(in_a.read(ahead)); });
            weft::if_(both(!is_in_a, left > static_cast<int>(ahead)),
                      [&] { items[k] = as_item<key>(in_b.read(ahead)); });
        });
    }
    unrolled<Items>(
        [&](unsigned k) { weft::store(staging, thread + k * Group::size(), items[k]); });
}

/// Copies the first `count` elements of `staging` to `out[first]` on. It passes no barrier.
template <std::size_t Items, class Group, class Staging, class Out>
WEFT_HD inline void write_staged(Group group, Staging staging, const count_in<Group>& count,
                                 const Out& out, const lane<std::size_t, Group>& first) {
    const auto thread = group.thread(), left = weft::max(count, thread) - thread;
    const thread_cursor own(out, first + thread);
    unrolled<Items>([&](unsigned k) {
        const unsigned ahead = k * Group::size();
        const auto item = weft::load(staging, thread + ahead);
        weft::if_(left > ahead, [&] { own.write(ahead, item); });
    });
}

/// Merges two stretches stably, to `out[out_first]` on. `staging` has room for `Items` in each
/// thread, and the stretches fit that. Pass a barrier between this and any other use of `staging`.
template <std::size_t Items, class Group, class Staging, class A, class B, class Out, class Less>
WEFT_HD inline void merge_tile(Group group, Staging staging, const A& a, const B& b,
                               const merge_stretches<Group>& tile, const Out& out,
                               const lane<std::size_t, Group>& out_first, const Less& less) {
    stage_stretches<Items>(group, staging, a, b, tile);
    const auto items = cooperative::merge<Items>(group, staging, tile.a_count, tile.b_count, less);
    stage_blocked(group, items, staging);
    write_staged<Items>(group, staging, tile.a_count + tile.b_count, out, out_first);
}

} // namespace weft::detail
