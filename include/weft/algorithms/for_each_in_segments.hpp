#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/segment_path.hpp>
#include <weft/algorithms/detail/stretches.hpp>
#include <weft/algorithms/partition_point.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft {
namespace detail {

namespace visit_shape {

/// Every Vulkan device allows this many threads, and the 9 KB of a group with the most steps.
inline constexpr unsigned threads = 128, most_steps = 2048;
/// Every 16th element searches all segments of its stretch, and the others only those between two
/// such. That is one long search for each thread.
inline constexpr unsigned spacing = most_steps / threads;
/// One call of the functor may take long, so a short path is still cut into this many stretches,
/// which fill a GPU.
inline constexpr std::size_t stretches = 1024;
/// On the host, a stretch of fewer steps costs less than the search for its ends.
inline constexpr std::size_t fewest_host_steps = 16;

} // namespace visit_shape

/// A group holds the starts of its segments in shared memory, and each element searches those.
template <class Offsets, class F>
struct visit_stretch {
    using is_trusted = void;
    Offsets offsets;
    std::size_t segments, steps;
    mutable F f;

    template <class Group, class Ends, class Numbers>
    WEFT_HD void operator()(Group group, Ends ends, Numbers starts, Numbers samples) const {
        using visit_shape::spacing;
        using U = lane<std::size_t, Group>;
        using number = lane<std::uint32_t, Group>;
        const auto own = segment_path<Offsets, U>{offsets, segments}.stretch_of(group, steps, ends);
        const path_point<U>& from = own.from;

        // The first segment may begin before the stretch, so `starts` has only the later ones.
        const number later = cast<std::uint32_t>(own.to.segment - from.segment);
        const U first_start = offset_at(offsets, from.segment);
        cooperative::for_each_index(group, later, [&](const number& k) {
            const U start = offset_at(offsets, from.segment + k + 1u);
            weft::store(starts, k, cast<std::uint32_t>(start - from.index));
        });
        group.barrier();

        const number count = cast<std::uint32_t>(own.to.index - from.index);
        const auto starts_up_to = [&](const number& i, const number& low, const number& high) {
            return weft::partition_point(
                low, high, [&](const number& k) { return weft::load(starts, k) <= i; });
        };
        cooperative::for_each_index(
            group, (count + (2 * spacing - 1)) / spacing, [&](const number& k) {
                weft::store(samples, k, starts_up_to(k * spacing, 0u, later));
            });
        group.barrier();

        cooperative::for_each_index(group, count, [&](const number& i) {
            const number k = i / spacing, passed = starts_up_to(i, weft::load(samples, k),
                                                                weft::load(samples, k + 1u));
            U index = from.index + i, segment = from.segment + passed, rank = index - first_start;
            weft::if_(passed > 0u, [&] { rank = i - weft::load(starts, passed - 1u); });
            f(index, segment, rank);
        });
    }
};

/// `for_each_in_segments` for offsets that are known to be sound, and to cover `elements`. It does
/// not wait.
template <class System, class Offsets, class F>
void visit_segments(const Offsets& offsets, std::size_t segments, std::size_t elements, F f) {
    using namespace visit_shape;
    if (elements == 0) return;
    const std::size_t length = segments + elements;
    if constexpr (host_system<System>) {
        const segment_path<Offsets, std::size_t> path{offsets, segments};
        const std::size_t steps = std::max(length / stretches, fewest_host_steps);
        for_each_stretch<System>(length, steps, [&](std::size_t, std::size_t from, std::size_t to) {
            const auto begin = path.point_at(from);
            std::size_t segment = begin.segment, next = begin.index;
            for (const std::size_t last = path.point_at(to).index; next < last; ++segment) {
                const std::size_t start = offset_at(offsets, segment),
                                  end = std::min(offset_at(offsets, segment + 1), last);
                for (; next < end; ++next) {
                    std::size_t index = next, own = segment, rank = next - start;
                    f(index, own, rank);
                }
            }
        });
    } else {
        const std::size_t steps =
            std::min<std::size_t>(divide_up(length, stretches * threads) * threads, most_steps);
        for_each_group<System, threads>(
            divide_up(length, steps),
            visit_stretch<Offsets, F>{offsets, segments, steps, std::move(f)},
            shared<path_point<std::size_t>>{2}, shared<std::uint32_t>{most_steps},
            shared<std::uint32_t>{most_steps / spacing + 1});
    }
}

} // namespace detail

/// Calls `f(index, segment, rank)` for each `index` from `offsets[0]` up to `offsets[segments]`, in
/// no order. All three are `std::size_t`, and `rank` is `index - offsets[segment]`. Threads get
/// equal work, whatever the lengths. `f` must not change the offsets.
///
/// It waits once, to check the offsets, and then queues the calls.
template <class System, iterator_on<System> Offsets, class F>
void for_each_in_segments(Offsets offsets, size_on<System> segments, F f) {
    const auto extent = detail::check_offsets("for_each_in_segments", offsets, segments);
    detail::visit_segments<System>(offsets, extent.segments, extent.last - extent.first,
                                   std::move(f));
}

} // namespace weft
