#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/segmented_reduce_groups.hpp>
#include <weft/algorithms/detail/segmented_reduce_threads.hpp>
#include <weft/dispatch/pure_inputs.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft {
namespace detail {

/// How many elements of `in` may be read while `out_n` of `out` are written.
template <class System, class In, class Out>
std::size_t room_to_read(const In& in, const Out& out, std::size_t out_n) {
    std::size_t room = std::min<std::size_t>(room_of(in), PTRDIFF_MAX);
    if (room == 0) return 0;
    for_each_column<System>(in, [&](const column& read) {
        room = std::min(room, PTRDIFF_MAX / std::max(read.stride, read.width));
        for_each_column<System>(out, [&](const column& written) {
            if (!written.is_read_only) room = read.clear_of(room, written, out_n);
        });
    });
    return room;
}

template <class System>
struct check_no_faults {
    pointer<System, std::uint32_t> faults;

    template <class U>
    WEFT_HD void operator()(const U&) const {
        detail::check_argument(
            weft::load(faults, 0) == 0u,
            "segmented_reduce: an offset is negative, less than the one before, or past "
            "the part of the input that is clear of the output");
    }
};

/// Queues the fold, without its checks. It sets `faults[0]` to 0 if the offsets are sound and
/// within `room`.
template <class System, class In, class Offsets, class Out, class Acc, class Op>
void queue_segment_folds([[maybe_unused]] on<System> system, In first, std::size_t room,
                         Offsets offsets, size_on<System> segments, Out out, const Acc& init,
                         Op& op, std::uint32_t* faults) {
    if constexpr (host_system<System>)
        *faults = !fold_segments_on_threads(system, unwrap(first), room, unwrap(offsets),
                                            for_system(segments), unwrap(out), init, op);
    else
        fold_segments_on_groups<System, segmented_fold_shape<System, Acc>>(
            first, room, offsets, segments, out, init, op, {faults, 1});
}

/// Calls `queue(faults)`, and returns false if it knows of a fault. With a count, a GPU does not
/// wait for that.
template <class System, class Queue>
bool seems_sound(size_on<System> segments, const Queue& queue) {
    if constexpr (!host_system<System>) {
        if (!segments.count().empty()) {
            const temporary<System, std::uint32_t> faults(1);
            queue(faults.data());
            run_once<System>(check_no_faults<System>{faults.view()});
            return true;
        }
    }
    return wait_for<System, std::uint32_t>("segmented_reduce", queue) == 0;
}

} // namespace detail

/// `out[s]` folds the elements from `first[offsets[s]]` up to `first[offsets[s + 1]]` onto `init`,
/// in the widest of the three types. `op` must be associative, and needs neither to commute nor to
/// have an identity. A floating result has the same bits on every run. `out` must not overlap the
/// input or the offsets.
///
/// The offsets are checked as they are used, so the call waits at its end. If `segments` has a
/// count, a GPU does not wait, and throws by the next wait. After an error, `out` may be partly
/// written.
template <class System, iterator_on<System> In, iterator_on<System> Offsets, output_on<System> Out,
          class T, class Op>
void segmented_reduce(In first, Offsets offsets, size_on<System> segments, Out out, const T& init,
                      Op op) {
    using accumulator = detail::wider<detail::accumulator<In, Out>, T>;
    constexpr std::string_view call = "segmented_reduce";
    const std::size_t bound = segments.bound();
    detail::require_offsets(call, offsets, segments);
    detail::require_room(call, "the output", out, bound);
    detail::require_apart<System>(call, offsets, bound + 1, out, bound);
    detail::require_count_apart(call, segments, out, bound);
    if (bound == 0) return;
    detail::require_pure_inputs<System>(first, offsets);

    const std::size_t room = detail::room_to_read<System>(first, out, bound);
    const bool was_sound = detail::folding<System, accumulator>(first, room, op, [&](auto system) {
        return detail::seems_sound(segments, [&](std::uint32_t* faults) {
            detail::queue_segment_folds(system, first, room, offsets, segments, out,
                                        detail::initial<accumulator, Op>(call, init), op, faults);
        });
    });
    if (was_sound) return;

    // The cause is an offset, a limit, or else an overlap that has cut the input's room short.
    const auto extent = detail::check_offsets(call, offsets, segments);
    detail::require_room(call, "the input", first, extent.last);
    if (extent.last <= room && extent.segments > 0)
        throw invalid_argument(detail::message(call, ": ", System::name, " takes fewer than 2^40 ",
                                               "elements and segments together"));
    if (extent.segments > 0) detail::refuse_overlap(call);
}

} // namespace weft
