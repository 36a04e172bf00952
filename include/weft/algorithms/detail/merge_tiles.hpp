// One tile of a merge, by a group of a GPU or by a thread of the host.
//
// The merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012) cuts two sorted inputs into tiles
// that have equally many elements, and that can be merged independently.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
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

// On the host.

/// Elements that are cheap to copy, and that a move leaves as they were.
template <class T>
concept is_light = std::is_trivially_copy_constructible_v<T> && sizeof(T) <= 32;

/// `first[i]` for a comparison, which cannot move from it.
template <class It>
struct elements_of {
    It first;

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD decltype(auto) operator()(std::size_t i) const {
        const auto at = static_cast<std::ptrdiff_t>(i);
        if constexpr (is_light<value_of<It>>)
            return static_cast<value_of<It>>(first[at]);
        else if constexpr (std::is_reference_v<std::iter_reference_t<It>>)
            return static_cast<const value_of<It>&>(first[at]);
        else
            return first[at];
    }
};

/// `out[k] = from_b ? b[i] : a[i]`, with no branch if one type can hold both iterators.
template <class A, class B, class Out>
inline void copy_either(bool from_b, const A& a, const B& b, std::size_t i, const Out& out,
                        std::size_t k) {
    const auto copy = [&](const auto& from) {
        out[static_cast<std::ptrdiff_t>(k)] = from[static_cast<std::ptrdiff_t>(i)];
    };
    if constexpr (std::same_as<A, B> || (std::is_pointer_v<A> && std::is_pointer_v<B> &&
                                         std::same_as<value_of<A>, value_of<B>>))
        copy(std::array<std::common_type_t<A, B>, 2>{a, b}[from_b]);
    else
        from_b ? copy(b) : copy(a);
}

/// A step of a merge waits about 8 cycles for the one before, in which time a core can take a step
/// in each of 4 independent parts. The searches for those pay from about 128 elements on.
inline constexpr std::size_t merge_streams = 4, fewest_for_streams = 128;

/// One comparison can show that this many elements come from one input. A merge looks for such runs
/// again after a few steps if it has found one, and otherwise so rarely that it costs little.
inline constexpr std::size_t merge_run = 16, steps_between_runs = 8, steps_without_runs = 128;

/// Merges `n` elements of `a` and `m` of `b` stably to `out`, in steps that have no branch on
/// `less`. It takes move iterators too.
template <class A, class B, class Out, class Less>
void merge_serially(const A a, std::size_t n, const B b, std::size_t m, const Out out,
                    const Less& less) {
    const elements_of<A> in_a{a};
    const elements_of<B> in_b{b};
    const auto step = [&](std::size_t& i, std::size_t& j) {
        const bool from_b = static_cast<bool>(less(in_b(j), in_a(i)));
        copy_either(from_b, a, b, i ^ ((i ^ j) & -std::size_t{from_b}), out, i + j);
        i += !from_b;
        j += from_b;
    };
    const auto copy = [&]<class From>(const From& from, std::size_t& i, std::size_t j,
                                      std::size_t count) {
        if constexpr (like_arrays<From, Out>) { // a loop would have to allow for overlap
            if (count > 0)
                std::memcpy(array_start(out) + i + j, array_start(from) + i,
                            count * sizeof(value_of<Out>));
        } else {
            for (std::size_t k = 0; k != count; ++k)
                copy_either(false, from, from, i + k, out, i + j + k);
        }
        i += count;
    };
    const auto safe_steps = [&](std::size_t i, std::size_t j, std::size_t end) {
        return std::min({end - i - j, n - i, m - j});
    };
    const auto copy_runs = [&](std::size_t& i, std::size_t& j, std::size_t end) {
        const std::size_t before = i + j;
        while (safe_steps(i, j, end) >= merge_run && !less(in_b(j), in_a(i + merge_run - 1)))
            copy(a, i, j, merge_run);
        while (safe_steps(i, j, end) >= merge_run && less(in_b(j + merge_run - 1), in_a(i)))
            copy(b, j, i, merge_run);
        return i + j != before;
    };
    const auto steps_after = [](bool has_runs) {
        return has_runs ? steps_between_runs : steps_without_runs;
    };
    const auto finish = [&](std::size_t i, std::size_t j, std::size_t end) {
        while (safe_steps(i, j, end) > 0) {
            const std::size_t most = steps_after(copy_runs(i, j, end));
            for (std::size_t k = std::min(most, safe_steps(i, j, end)); k != 0; --k)
                step(i, j);
        }
        copy(a, i, j, std::min(end - i - j, n - i));
        copy(b, j, i, end - i - j);
    };
    if (!is_light<value_of<A>> || n + m < fewest_for_streams) return finish(0, 0, n + m);

    // Each stream may compare elements of the next, so only the ends of the inputs limit it.
    std::array<std::size_t, merge_streams> i{}, j{}, end{};
    for (std::size_t s = 1; s != merge_streams; ++s) {
        end[s - 1] = s * ((n + m) / merge_streams);
        i[s] = cooperative::merge_path(in_a, n, in_b, m, end[s - 1], less);
        j[s] = end[s - 1] - i[s];
    }
    end.back() = n + m;
    [&]<std::size_t... s>(std::index_sequence<s...>) {
        for (std::size_t steps = 1; steps != 0;) {
            const std::size_t most = steps_after((copy_runs(i[s], j[s], end[s]) + ...) > 0);
            steps = std::min({most, safe_steps(i[s], j[s], end[s])...});
            for (std::size_t k = 0; k != steps; ++k)
                (step(i[s], j[s]), ...);
        }
        (finish(i[s], j[s], end[s]), ...);
    }(std::make_index_sequence<merge_streams>{});
}

} // namespace weft::detail
