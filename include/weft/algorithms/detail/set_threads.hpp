// The set operations on the host. One pass notes which elements of each part are kept, without a
// branch on a comparison, and another copies those. Long runs are noted and copied whole.
#pragma once

#include <weft/algorithms/detail/balanced_path.hpp>
#include <weft/algorithms/detail/merge_serial.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace weft::detail {

/// A part has at most one element more. A pick holds twice that in 16 bits.
inline constexpr std::size_t set_part_size = 8191;

struct set_part {
    cut<std::size_t> first, last;
    /// For each element that is kept: twice its distance from `first`, and 1 if it is of `b`.
    std::uint16_t* picks;
    std::size_t count = 0, offset = 0; ///< Of its results.
    bool has_runs = false; ///< Each pick then starts a run, and the length of that follows it.

    /// Of `a[i]` or of `b[j]`.
    std::uint16_t pick(bool is_of_a, std::size_t i, std::size_t j) const {
        const std::size_t of_a = 2 * (i - first.in_a), of_b = 2 * (j - first.in_b) + 1;
        return static_cast<std::uint16_t>(of_b ^ ((of_a ^ of_b) & -std::size_t{is_of_a}));
    }
};

/// A run costs about as much as the single steps of this many elements. A part is given a few
/// short ones before it has paid for them.
inline constexpr std::size_t set_run = 14, set_runs_on_credit = 8;

/// Fills in the picks of a part run by run, unless those prove too short. Returns whether it has.
template <class A, class B, class Less>
bool pick_runs(set_part& part, const elements_of<A> a, const elements_of<B> b, const Less& less,
               unsigned keeps) {
    std::size_t i = part.first.in_a, j = part.first.in_b;
    std::uint16_t* next = part.picks;
    const auto take = [&](bool takes_a, bool takes_b, std::size_t length) {
        if ((keeps >> (takes_a + 2 * takes_b) & 1) != 0 && length > 0) {
            *next++ = part.pick(takes_a, i, j);
            *next++ = static_cast<std::uint16_t>(length);
            part.count += length;
        }
        i += takes_a ? length : 0;
        j += takes_b ? length : 0;
    };
    const auto run = [](std::size_t most, const auto& goes_on) {
        return partition_near_low<std::size_t>(1, most, goes_on);
    };
    for (std::size_t runs = 0; i < part.last.in_a && j < part.last.in_b; ++runs) {
        if (runs > set_runs_on_credit + (i - part.first.in_a + j - part.first.in_b) / set_run)
            return false;
        const auto a_leads = [&](std::size_t k) { return bool(less(a(i + k), b(j))); };
        const auto b_leads = [&](std::size_t k) { return bool(less(b(j + k), a(i))); };
        const auto pairs = [&](std::size_t k) {
            return !less(b(j), a(i + k)) && !less(a(i), b(j + k));
        };
        const std::size_t in_a = part.last.in_a - i, in_b = part.last.in_b - j;
        if (a_leads(0))
            take(true, false, run(in_a, a_leads));
        else if (b_leads(0))
            take(false, true, run(in_b, b_leads));
        else
            take(true, true, run(std::min(in_a, in_b), pairs));
    }
    take(true, false, part.last.in_a - i);
    take(false, true, part.last.in_b - j);
    return true;
}

/// Fills in the picks of as many parts as there are `s`, in lockstep.
template <class A, class B, class Less, std::size_t... s>
void pick_in_parts(set_part* parts, const elements_of<A> a, const elements_of<B> b,
                   const Less& less, unsigned keeps, std::index_sequence<s...>) {
    struct progress {
        std::size_t i, j;
        std::uint16_t* next;
    };
    const auto take = [&](const set_part& part, progress& at, bool takes_a, bool takes_b) {
        *at.next = part.pick(takes_a, at.i, at.j);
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
            parts[k] = {std::exchange(first, last), last, picks.data() + k * most};
        }
        const std::span tile(&parts[own], merge_streams);
        const bool has_runs = std::all_of(tile.begin(), tile.end(), [&](set_part& part) {
            return pick_runs(part, in_a, in_b, less, keeps);
        });
        for (set_part& part : tile)
            part.has_runs = has_runs;
        if (!has_runs)
            pick_in_parts(tile.data(), in_a, in_b, less, keeps,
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
        if (part.has_runs) {
            const std::uint16_t* run = part.picks;
            for (std::size_t r = 0; r != part.count; r += run[1], run += 2)
                run[0] % 2 != 0 ? copy_run(from_b, run[0] / 2, run[1], out, part.offset + r)
                                : copy_run(from_a, run[0] / 2, run[1], out, part.offset + r);
            return;
        }
        for (std::size_t r = 0; r != part.count; ++r)
            copy_either(part.picks[r] % 2 != 0, from_a, from_b, part.picks[r] / 2, out,
                        part.offset + r);
    });
    return total;
}

} // namespace weft::detail
