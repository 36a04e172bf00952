// One tile of a merge, by a thread of the host.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/groups.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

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

template <class From, class Out>
concept copies_as_bytes =
    std::is_pointer_v<From> && std::is_pointer_v<Out> &&
    std::same_as<value_of<From>, value_of<Out>> && std::is_trivial_v<value_of<Out>>;

/// Copies `count` elements from `from[i]` on to `out[k]` on.
template <class From, class Out>
inline void copy_run(const From& from, std::size_t i, std::size_t count, const Out& out,
                     std::size_t k) {
    if constexpr (copies_as_bytes<From, Out>) {
        // A loop would have to allow for overlap.
        if (count > 0) std::memcpy(out + k, from + i, count * sizeof *out);
    } else {
        for (std::size_t r = 0; r != count; ++r)
            out[static_cast<std::ptrdiff_t>(k + r)] = from[static_cast<std::ptrdiff_t>(i + r)];
    }
}

/// A step of a merge waits about 8 cycles for the one before, in which time a core can take a step
/// in each of 4 independent parts. The searches for those pay from about 128 elements on.
inline constexpr std::size_t merge_streams = 4, fewest_for_streams = 128;

/// One comparison can show that this many elements come from one input. A merge looks for such runs
/// again after a few steps if it has found one, and otherwise so rarely that it costs little.
inline constexpr std::size_t merge_run = 16, steps_between_runs = 8, steps_without_runs = 128;

/// A leap takes what leads of the next `merge_run` elements of one input, by a search without a
/// branch. It costs about 4 steps. Leaps go on while they gain as much over a few rounds.
inline constexpr std::size_t steps_per_leap = 4, rounds_of_leaps = 4;

using stream_places = std::array<std::size_t, merge_streams>;

/// For runs that are too short to pay for a mispredicted branch. Each leap copies all `merge_run`
/// elements, and later ones overwrite the excess.
template <class T, class Less, std::size_t... s>
[[gnu::noinline]] std::pair<stream_places, stream_places>
leap_through_runs(const T* a, std::size_t n, const T* b, std::size_t m, T* out, const Less& less,
                  stream_places i, stream_places j, stream_places end, std::index_sequence<s...>) {
    const auto leap = [&](const T* from, std::size_t& at, std::size_t other, const auto& leads) {
        std::memcpy(out + at + other, from + at, merge_run * sizeof(T));
        for (std::size_t half = merge_run / 2; half != 0; half /= 2)
            at += half & -static_cast<std::size_t>(leads(from[at + half - 1]));
    };
    constexpr std::size_t reach = 2 * merge_run * rounds_of_leaps,
                          gain = 2 * steps_per_leap * rounds_of_leaps * merge_streams;
    while (std::min({std::min({end[s] - i[s] - j[s], n - i[s], m - j[s]})...}) >= reach) {
        const std::size_t before = ((i[s] + j[s]) + ...);
        for (std::size_t round = 0; round != rounds_of_leaps; ++round) {
            (leap(a, i[s], j[s], [&](const T& x) { return !less(b[j[s]], x); }), ...);
            (leap(b, j[s], i[s], [&](const T& x) { return bool(less(x, a[i[s]])); }), ...);
        }
        if (((i[s] + j[s]) + ...) - before < gain) break;
    }
    return {i, j};
}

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
    const auto copy = [&](const auto& from, std::size_t& i, std::size_t j, std::size_t count) {
        copy_run(from, i, count, out, i + j);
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
    stream_places i{}, j{}, end{};
    for (std::size_t s = 1; s != merge_streams; ++s) {
        end[s - 1] = s * ((n + m) / merge_streams);
        i[s] = cooperative::merge_path(in_a, n, in_b, m, end[s - 1], less);
        j[s] = end[s - 1] - i[s];
    }
    end.back() = n + m;
    [&]<std::size_t... s>([[maybe_unused]] std::index_sequence<s...> streams) {
        for (std::size_t steps = 1; steps != 0;) {
            const bool has_runs = (copy_runs(i[s], j[s], end[s]) + ...) > 0;
            if constexpr (copies_as_bytes<A, Out> && copies_as_bytes<B, Out> &&
                          sizeof(value_of<A>) <= 8) {
                if (has_runs)
                    std::tie(i, j) = leap_through_runs(a, n, b, m, out, less, i, j, end, streams);
            }
            steps = std::min({steps_after(has_runs), safe_steps(i[s], j[s], end[s])...});
            for (std::size_t k = 0; k != steps; ++k)
                (step(i[s], j[s]), ...);
        }
        (finish(i[s], j[s], end[s]), ...);
    }(std::make_index_sequence<merge_streams>{});
}

} // namespace weft::detail
