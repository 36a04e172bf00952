// The set operations on the host. One pass notes the steps through each part, without a branch on
// a comparison, and another repeats them and copies. Long runs are noted and copied whole.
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
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail {

/// A part has at most one element more than its size. A note holds twice that in 16 bits.
inline constexpr std::size_t set_part_size = 8191, set_part_room = set_part_size + 1;

struct set_part {
    cut<std::size_t> first, last;
    /// For each step: 1 if it takes an element of `a`, plus 2 if it takes one of `b`.
    std::uint16_t* notes;
    std::size_t count = 0, offset = 0; ///< Of its results.
    /// There are then two notes for each run that is kept: twice its distance from `first`, plus 1
    /// if it is of `b`; and its length.
    bool has_runs = false;
};

/// A run costs about as much as the single steps of this many elements. A part is given a few
/// short ones before it has paid for them.
inline constexpr std::size_t set_run = 14, set_runs_on_credit = 8;

/// Fills in the notes of a part run by run, unless those prove too short. Returns whether it has.
template <class A, class B, class Less>
bool note_runs(set_part& part, const elements_of<A> a, const elements_of<B> b, const Less& less,
               unsigned keeps) {
    std::size_t i = part.first.in_a, j = part.first.in_b;
    std::uint16_t* next = part.notes;
    const auto take = [&](bool takes_a, bool takes_b, std::size_t length) {
        if ((keeps >> (takes_a + 2 * takes_b) & 1) != 0 && length > 0) {
            *next++ = static_cast<std::uint16_t>(takes_a ? 2 * (i - part.first.in_a)
                                                         : 2 * (j - part.first.in_b) + 1);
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

/// Notes the steps of as many neighbouring parts as there are `s`, in lockstep.
template <class A, class B, class Less, std::size_t... s>
void note_steps(set_part* parts, const elements_of<A> a, const elements_of<B> b, const Less& less,
                unsigned keeps, std::index_sequence<s...>) {
    using position = cut<std::size_t>;
    const auto step = [&](position& at) {
        const bool a_leads(less(a(at.in_a), b(at.in_b))), b_leads(less(b(at.in_b), a(at.in_a)));
        const std::size_t takes_a = !b_leads, takes_b = b_leads | !a_leads;
        at = {at.in_a + takes_a, at.in_b + takes_b};
        return static_cast<std::uint16_t>(takes_a + 2 * takes_b);
    };
    const auto safe_steps = [](const set_part& part, const position& at) {
        return std::min(part.last.in_a - at.in_a, part.last.in_b - at.in_b);
    };
    const auto finish = [&](set_part& part, position at, std::size_t steps) {
        while (safe_steps(part, at) > 0)
            part.notes[steps++] = step(at);
        const std::size_t rest_a = part.last.in_a - at.in_a, rest_b = part.last.in_b - at.in_b;
        std::fill_n(part.notes + steps, rest_a + rest_b, rest_a > 0 ? 1 : 2);
        const std::size_t of_a = part.last.in_a - part.first.in_a,
                          of_b = part.last.in_b - part.first.in_b,
                          pairs = of_a + of_b - (steps + rest_a + rest_b);
        part.count = ((keeps & only_in_a) != 0 ? of_a - pairs : 0) +
                     ((keeps & only_in_b) != 0 ? of_b - pairs : 0) +
                     ((keeps & in_both) != 0 ? pairs : 0);
    };

    std::array at{parts[s].first...};
    std::uint16_t* next = parts[0].notes;
    while (const std::size_t safe = std::min({safe_steps(parts[s], at[s])...}))
        for (const std::uint16_t* const end = next + safe; next != end; ++next)
            ((next[s * set_part_room] = step(at[s])), ...);
    (finish(parts[s], at[s], static_cast<std::size_t>(next - parts[0].notes)), ...);
}

/// Writes the results of a part. `a` and `b` begin with it.
template <class A, class B, class Out>
void copy_kept(const set_part part, const A a, const B b, unsigned keeps, const Out out) {
    const std::uint16_t* note = part.notes;
    const std::size_t end = part.offset + part.count;
    if (part.has_runs) {
        for (std::size_t r = part.offset; r != end; r += note[1], note += 2)
            note[0] % 2 != 0 ? copy_run(b, note[0] / 2, note[1], out, r)
                             : copy_run(a, note[0] / 2, note[1], out, r);
        return;
    }
    // In plain memory, the next result overwrites what a step should have dropped.
    constexpr bool may_overwrite = std::is_pointer_v<Out> && std::is_trivial_v<value_of<Out>>;
    for (std::size_t r = part.offset, i = 0, j = 0; r != end; ++note) {
        const std::size_t step = *note, takes_a = step & 1, is_kept = keeps >> step & 1;
        if (may_overwrite || is_kept != 0)
            copy_either(takes_a == 0, a, b, j ^ ((i ^ j) & -takes_a), out, r);
        r += is_kept;
        i += takes_a;
        j += step >> 1;
    }
}

/// Returns the number of results, and writes them if they fit the `room`.
template <class System, class A, class B, class Out, class Less>
std::size_t combine_on_threads(A a, std::size_t n, B b, std::size_t m, const Less& less,
                               unsigned keeps, Out out, std::size_t room) {
    const elements_of<A> in_a{a};
    const elements_of<B> in_b{b};
    constexpr std::size_t most = set_part_room;
    const std::size_t tiles = divide_up(n + m, set_part_size * merge_streams);
    std::vector<set_part> parts(tiles * merge_streams);
    const temporary<System, std::uint16_t> notes(parts.size() * most);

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
            parts[k] = {std::exchange(first, last), last, notes.data() + k * most};
        }
        const std::span tile(&parts[own], merge_streams);
        const bool has_runs = std::all_of(tile.begin(), tile.end(), [&](set_part& part) {
            return note_runs(part, in_a, in_b, less, keeps);
        });
        for (set_part& part : tile)
            part.has_runs = has_runs;
        if (!has_runs)
            note_steps(tile.data(), in_a, in_b, less, keeps,
                       std::make_index_sequence<merge_streams>{});
    });

    std::size_t total = 0;
    for (set_part& part : parts)
        part.offset = std::exchange(total, total + part.count);
    if (total > room) return total;

    for_each_stretch<System, Less>(parts.size(), 1, [&](std::size_t k, auto, auto) {
        const set_part& part = parts[k];
        copy_kept(part, a + static_cast<std::ptrdiff_t>(part.first.in_a),
                  b + static_cast<std::ptrdiff_t>(part.first.in_b), keeps, out);
    });
    return total;
}

} // namespace weft::detail
