// The set operations on the host. One pass notes which elements of each part are kept, without a
// branch on a comparison, and another copies those.
#pragma once

#include <weft/algorithms/detail/balanced_path.hpp>
#include <weft/algorithms/detail/merge_serial.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft::detail {

/// A part has at most one element more. A pick holds twice that in 16 bits.
inline constexpr std::size_t set_part_size = 8191;

struct set_part {
    cut<std::size_t> first, last;
    /// For each element that is kept: twice its distance from `first`, and 1 if it is of `b`.
    std::uint16_t* picks;
    std::size_t count, offset; ///< Of its results.
};

/// Fills in the picks of as many parts as there are `s`, in lockstep.
template <class A, class B, class Less, std::size_t... s>
void pick_in_parts(set_part* parts, const elements_of<A> a, const elements_of<B> b,
                   const Less& less, unsigned keeps, std::index_sequence<s...>) {
    struct progress {
        std::size_t i, j;
        std::uint16_t* next;
    };
    const auto take = [&](const set_part& part, progress& at, bool takes_a, bool takes_b) {
        const std::size_t of_a = 2 * (at.i - part.first.in_a),
                          of_b = 2 * (at.j - part.first.in_b) + 1;
        *at.next = static_cast<std::uint16_t>(of_b ^ ((of_a ^ of_b) & -std::size_t{takes_a}));
        at.next += keeps >> (takes_a + 2 * takes_b) & 1;
        at.i += takes_a;
        at.j += takes_b;
    };
    const auto step = [&](const set_part& part, progress& at) {
        const bool a_leads(less(a(at.i), b(at.j))), b_leads(less(b(at.j), a(at.i)));
        take(part, at, !b_leads, b_leads | !a_leads);
    };
    const auto safe_steps = [](const set_part& part, const progress& at) {
        return std::min(part.last.in_a - at.i, part.last.in_b - at.j);
    };
    const auto finish = [&](set_part& part, progress at) {
        while (safe_steps(part, at) > 0)
            step(part, at);
        while ((keeps & only_in_a) != 0 && at.i < part.last.in_a)
            take(part, at, true, false);
        while ((keeps & only_in_b) != 0 && at.j < part.last.in_b)
            take(part, at, false, true);
        part.count = static_cast<std::size_t>(at.next - part.picks);
    };

    std::array<progress, sizeof...(s)> at{
        progress{parts[s].first.in_a, parts[s].first.in_b, parts[s].picks}...};
    while (const std::size_t safe = std::min({safe_steps(parts[s], at[s])...}))
        for (std::size_t k = 0; k != safe; ++k)
            (step(parts[s], at[s]), ...);
    (finish(parts[s], at[s]), ...);
}

/// Returns the number of results, and writes them if they fit the `room`.
template <class System, class A, class B, class Out, class Less>
std::size_t combine_on_threads(A a, std::size_t n, B b, std::size_t m, const Less& less,
                               unsigned keeps, Out out, std::size_t room) {
    const elements_of<A> in_a{a};
    const elements_of<B> in_b{b};
    constexpr std::size_t most = set_part_size + 1;
    const std::size_t tiles = divide_up(n + m, set_part_size * merge_streams);
    std::vector<set_part> parts(tiles * merge_streams);
    const temporary<System, std::uint16_t> picks(parts.size() * most);

    for_each_stretch<System, Less>(parts.size(), merge_streams, [&](auto, std::size_t own, auto) {
        const auto path = [&](std::size_t k) {
            const std::size_t diagonal = std::min(k * set_part_size, n + m),
                              i = cooperative::merge_path(in_a, n, in_b, m, diagonal, less);
            return to_balanced_path{}(cut<std::size_t>{i, diagonal - i}, in_a, in_b, m, less);
        };
        cut<std::size_t> first = path(own);
        for (std::size_t k = own; k != own + merge_streams; ++k) {
            cut<std::size_t> last = path(k + 1); // the clamps are for inputs that are not sorted
            last.in_a = std::clamp(last.in_a, first.in_a, first.in_a + most);
            last.in_b =
                std::clamp(last.in_b, first.in_b, first.in_b + most - (last.in_a - first.in_a));
            parts[k] = {std::exchange(first, last), last, picks.data() + k * most, 0, 0};
        }
        pick_in_parts(&parts[own], in_a, in_b, less, keeps,
                      std::make_index_sequence<merge_streams>{});
    });

    std::size_t total = 0;
    for (set_part& part : parts)
        part.offset = std::exchange(total, total + part.count);
    if (total > room) return total;

    for_each_stretch<System, Less>(parts.size(), 1, [&](std::size_t k, auto, auto) {
        const set_part part = parts[k];
        const A from_a = a + static_cast<std::ptrdiff_t>(part.first.in_a);
        const B from_b = b + static_cast<std::ptrdiff_t>(part.first.in_b);
        for (std::size_t r = 0; r != part.count; ++r)
            copy_either(part.picks[r] % 2 != 0, from_a, from_b, part.picks[r] / 2, out,
                        part.offset + r);
    });
    return total;
}

} // namespace weft::detail
