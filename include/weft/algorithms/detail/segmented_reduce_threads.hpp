// A segmented reduction on the host's threads. Each takes stretches of the merge path, and folds
// the segments that lie within one. The caller then joins the parts of those that do not.
#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/segment_path.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/dispatch/serial_fold.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail {

/// The steps of a stretch. It does not depend on the threads, so neither do the bits of a floating
/// result. Its two searches take little of the time, and 10^6 elements still occupy 16 threads.
inline constexpr std::size_t host_fold_steps = 16384;

template <class Acc>
struct stretch_parts {
    /// The fold of the elements here of a segment that began earlier, and that segment if it ends.
    std::optional<Acc> head;
    std::optional<std::size_t> completed;
    /// The fold of `init` and the elements of a segment that begins here and goes on.
    std::optional<Acc> tail;
    bool is_sound = false;
};

/// Below this mean length, the mispredicted end of each loop over a segment costs more than a
/// pass that keeps the running totals of integers.
inline constexpr std::size_t short_host_segments = 32;

/// Folds the segments that end in a stretch which begins with one, and returns whether their
/// offsets were sound. `fold(init, begin, end)` folds any one.
template <class In, class Offsets, class Out, class Acc, class Op, class Fold>
bool fold_whole_segments(const In values, const Offsets offsets,
                         const path_stretch<std::size_t> own, const Out out, const Acc init,
                         const Op&, const Fold fold) {
    const auto write_each = [&](const auto& fold_one) {
        std::size_t begin = own.from.index;
        for (std::size_t segment = own.from.segment; segment < own.to.segment; ++segment) {
            const std::size_t end = offset_at(offsets, segment + 1);
            if (end < begin || end > own.to.index) return false;
            write_element<void>(out, segment, fold_one(std::exchange(begin, end), end));
        }
        return true;
    };
    if constexpr (adds_integers<Op, Acc>) {
        const std::size_t first = own.from.index, elements = own.to.index - first;
        if (elements < short_host_segments * (own.to.segment - own.from.segment)) {
            using word = std::make_unsigned_t<Acc>;
            word totals[host_fold_steps + 1], total = totals[0] = 0;
            for (std::size_t i = 0; i != elements; ++i)
                totals[i + 1] = total +=
                    static_cast<word>(static_cast<Acc>(read_element<void>(values, first + i)));
            return write_each([&](std::size_t begin, std::size_t end) {
                return static_cast<Acc>(static_cast<word>(init) + totals[end - first] -
                                        totals[begin - first]);
            });
        }
    }
    return write_each([&](std::size_t begin, std::size_t end) {
        return begin == end ? init : fold(init, begin, end);
    });
}

/// Returns whether the offsets were sound, and within `room`.
template <class System, class In, class Offsets, class Out, class Acc, class Op>
bool fold_segments_on_threads(on<System> system, In values, std::size_t room, Offsets offsets,
                              std::size_t segments, Out out, const Acc& init, Op& op) {
    const segment_path<Offsets, std::size_t> path{offsets, segments};
    if (!path.lies_within(room)) return false;
    const auto fold = [=, &op](Acc total, std::size_t begin, std::size_t end) {
        return fold_serially(system, std::move(total), values + static_cast<std::ptrdiff_t>(begin),
                             end - begin, op);
    };

    std::vector<stretch_parts<Acc>> parts(divide_up(path.length(), host_fold_steps));
    const auto fold_stretch = [&, fold, offsets, out](std::size_t k, std::size_t from,
                                                      std::size_t to) {
        const path_stretch<std::size_t> own{path.point_at(from), path.point_at(to)};
        if (!path.is_sound(own, host_fold_steps)) return;

        std::size_t segment = own.from.segment, begin = own.from.index;
        if (begin != offset_at(offsets, segment)) {
            const bool ends_here = segment < own.to.segment;
            const std::size_t end = ends_here ? offset_at(offsets, segment + 1) : own.to.index;
            if (end <= begin || end > own.to.index) return;
            parts[k].head.emplace(
                fold(static_cast<Acc>(read_element<void>(values, begin)), begin + 1, end));
            if (ends_here) parts[k].completed = segment++;
            begin = end;
        }
        if (!fold_whole_segments(values, offsets, {{segment, begin}, own.to}, out, init, op, fold))
            return;
        if (segment < own.to.segment) begin = offset_at(offsets, own.to.segment);
        if (begin < own.to.index) parts[k].tail.emplace(fold(init, begin, own.to.index));
        parts[k].is_sound = true;
    };
    for_each_stretch<System, Op>(path.length(), host_fold_steps, fold_stretch);

    std::optional<Acc> carry;
    for (stretch_parts<Acc>& part : parts) {
        if (!part.is_sound) return false;
        if (part.head && carry) {
            carry.emplace(combine(op, *carry, *part.head));
            if (part.completed) write_element<void>(out, *part.completed, *carry);
        }
        if (part.tail) carry.emplace(std::move(*part.tail));
    }
    return true;
}

} // namespace weft::detail
