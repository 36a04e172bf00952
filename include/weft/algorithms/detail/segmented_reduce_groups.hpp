// A segmented reduction on groups, in two kernels.
//
// In the first, each group takes one stretch of the merge path, and runs a segmented scan over its
// elements, tile by tile. In the second, one group joins the parts of the segments that cross from
// one stretch into the next. Only the offsets say how many elements there are, so the kernel
// settles the length of a stretch itself, and the host need not wait to learn it.
#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/segment_path.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// Measured on an NVIDIA H100.
template <class Acc>
struct segmented_fold_shape {
    static constexpr unsigned threads = 128;
    /// The number is odd, so that threads do not meet in a bank of shared memory.
    static constexpr unsigned items =
        (std::max<std::size_t>(64 / std::max(sizeof(Acc), 4 * number_count<Acc>), 1) - 1) % 16 | 1;
    static constexpr unsigned offsets_at_once = 4;
    static constexpr unsigned stretches = 4096;
    static constexpr unsigned joined = 8;
    static constexpr bool prefetches = false, aligns = true;
};

/// Places within a stretch have 32 bits, which allows this many elements and segments together.
inline constexpr std::size_t longest_path_on_groups = std::size_t{1} << 40;

/// Joins *pieces*. One is a flag and the fold of some consecutive elements. If a segment begins
/// among them, the flag is set, and the fold is that of `init` and that segment's elements. Pieces
/// join associatively, which makes a plain scan a segmented one.
template <class Op>
struct piece_folder {
    mutable Op op;

    WEFT_HOST_CALLS_ALLOWED
    template <class Value>
    WEFT_HD Value fold_values(const Value& a, const Value& b) const {
        if constexpr (std::is_void_v<engine_of<Value>>)
            return combine(op, a, b);
        else
            return purely<Op>([&] { return as_item<Value>(call_on_lanes(op, a, b)); });
    }

    template <class Piece>
    WEFT_HD Piece operator()(const Piece& a, const Piece& b) const {
        auto value = std::get<1>(b);
        weft::if_(std::get<0>(b) == 0u, [&] { value = fold_values(std::get<1>(a), value); });
        return {std::get<0>(a) | std::get<0>(b), value};
    }
};

/// What a stretch tells the second kernel, beside the folds at its two ends.
template <class U>
struct stretch_note {
    U completed; ///< One more than the segment that began earlier and ends here, or else 0.
    U restarts;  ///< Whether the tail is that of a segment that begins here.
    U faults;
};

/// The arguments of both kernels.
template <class System, class Out, class Acc, class Op>
struct segment_results {
    Out out;
    Acc init;
    piece_folder<Op> join;
    /// For each stretch: the fold of its first segment's elements, and that of its last piece.
    memory_iterator<System, Acc> heads, tails;
    pointer<System, stretch_note<std::size_t>> notes;
};

/// One thread's walk over the segments that end in a stretch, which the threads take in turn.
/// Segments and places count from the start of the stretch.
template <class Shape, class Offsets, class Group>
struct segment_cursor {
    using U = lane<std::size_t, Group>;
    using number = lane<std::uint32_t, Group>;
    using word = std::conditional_t<(sizeof(value_of<Offsets>) > 4), std::size_t, std::uint32_t>;
    using offset = lane<word, Group>;

    const Offsets& offsets;
    const path_point<U>& from;
    const number& segments;
    number segment;
    /// It is at hand, so a tile within a long segment reads no offsets.
    number end = place_of(read(1));

    /// Calls `f(ahead, begin)` at each of this thread's segments that ends by `limit`.
    template <bool WithBegins, class F>
    WEFT_HD void walk(const number& limit, const F& f) {
        constexpr unsigned batch = Shape::offsets_at_once;
        weft::while_([&] { return end <= limit; },
                     [&] {
                         auto begins = blank_items<offset, batch>(), ends = begins;
                         unrolled<batch>([&](unsigned k) {
                             if (WithBegins) begins[k] = read(0, k * Group::size());
                             ends[k] = read(1, (k + 1) * Group::size());
                         });
                         unrolled<batch>([&](unsigned k) {
                             weft::if_(end <= limit, [&] {
                                 f(place_of(begins[k]));
                                 segment += Group::size();
                                 end = place_of(ends[k]);
                             });
                         });
                     });
    }

private:
    /// The begin (0) or the end (1) of a segment `ahead` of this one.
    WEFT_HD offset read(unsigned side, unsigned ahead = 0) const {
        offset found = cast<word>(from.index) - 1u;
        weft::if_(segment + ahead < segments, [&] {
            found = cast<word>(
                read_element<engine_of<U>>(offsets, from.segment + segment, ahead + side));
        });
        return found;
    }

    /// An offset before the stretch wraps around, and lies past all of its elements.
    WEFT_HD number place_of(const offset& found) const {
        return cast<std::uint32_t>(weft::min(found - cast<word>(from.index), word{UINT32_MAX}));
    }
};

template <class System, class Shape, class In, class Offsets, class Results>
struct fold_stretch : Results {
    using is_trusted = void;
    static constexpr unsigned threads = Shape::threads, items = Shape::items,
                              tile = threads * items;
    In values;
    std::size_t room;
    Offsets offsets;
    size_on<System> segments;

    /// `marks` says of each element in `staging` whether it ends a segment.
    template <class Group, class Ends, class Staging, class Marks>
    WEFT_HD void operator()(Group group, Ends ends, Staging staging, Marks marks) const {
        using U = lane<std::size_t, Group>;
        using number = lane<std::uint32_t, Group>;
        using value = lane<typename Staging::value_type, Group>;
        const number thread = group.thread();
        const value init = as_item<value>(this->init);
        unrolled<items>([&](unsigned k) { weft::store(marks, thread + k * threads, 0u); });

        const segment_path<Offsets, U> path{offsets, weft::load(segments)};
        const U steps = (path.length() / (tile * Shape::stretches) + 1u) * tile;
        const path_stretch<U> own = path.stretch_of(group, steps, ends);
        const auto is_sound = path.lies_within(room) & (path.length() < longest_path_on_groups) &
                              path.is_sound(own, steps);
        const auto continues = own.from.index != offset_at(offsets, own.from.segment);
        const number elements =
                         select(is_sound, cast<std::uint32_t>(own.to.index - own.from.index), 0u),
                     ending = select(is_sound,
                                     cast<std::uint32_t>(own.to.segment - own.from.segment), 0u);

        segment_cursor<Shape, Offsets, Group> cursor{offsets, own.from, ending, thread};
        number start = 0u, faults = cast<std::uint32_t>(!is_sound);
        value carry = init;
        lane<bool, Group> has_carry = !continues, goes_on = is_sound;

        auto loaded = blank_items<lane<value_of<In>, Group>, items>();
        const auto load_tile = [&](const number& at) {
            const U first = own.from.index + at;
            const number left = elements - at;
            const number size = select(
                left <= tile, left, tile - cast<std::uint32_t>(first) % (Shape::aligns ? 32u : 1u));
            unrolled<items>([&](unsigned k) {
                weft::if_(thread + k * threads < size, [&] {
                    loaded[k] = read_element<engine_of<U>>(values, first + thread, k * threads);
                });
            });
            return size;
        };
        number next_count = 0u;
        if constexpr (Shape::prefetches) next_count = load_tile(start);

        const auto fold_tile = [&] {
            if constexpr (!Shape::prefetches) next_count = load_tile(start);
            const number count = next_count, limit = start + count;

            auto marker = cursor;
            weft::if_(count > 0u, [&] {
                marker.template walk<false>(limit, [&](const number&) {
                    weft::if_(marker.end > start,
                              [&] { weft::store(marks, marker.end - start - 1u, 1u); });
                });
            });
            group.barrier();
            unrolled<items>([&](unsigned k) {
                if constexpr (std::is_same_v<value_of<In>, typename Staging::value_type>)
                    weft::store(staging, thread + k * threads, loaded[k]);
                else
                    weft::if_(thread + k * threads < count,
                              [&] { weft::store(staging, thread + k * threads, loaded[k]); });
            });
            if constexpr (Shape::prefetches) next_count = load_tile(limit);
            group.barrier();

            const value total = scan_tile(group, staging, marks, count, init, carry, has_carry);
            weft::if_(count > 0u, [&] { carry = total; });
            has_carry = true;
            group.barrier();

            cursor.template walk<true>(limit, [&](const number& begin) {
                const auto is_head = (cursor.segment == 0u) & continues;
                faults |= cast<std::uint32_t>((cursor.end < begin) & !is_head);
                value result = init;
                weft::if_((cursor.end != begin) & (cursor.end > start),
                          [&] { result = weft::load(staging, cursor.end - start - 1u); });
                weft::if_(
                    is_head, [&] { group.write(this->heads, group.index(), result); },
                    [&] { weft::store(this->out, own.from.segment + cursor.segment, result); });
            });
            start = limit;
            goes_on = start < elements;
        };
        weft::while_([&] { return goes_on; }, fold_tile);

        // A segment that is left has an end outside the stretch.
        faults |= cast<std::uint32_t>(cursor.segment < ending);
        faults = cooperative::reduce(group, faults, std::bit_or<>{});
        weft::if_(thread == 0u, [&] {
            group.write(this->tails, group.index(), carry);
            weft::store(
                this->notes, group.index(),
                stretch_note<U>{select(continues & (ending > 0u), own.from.segment + 1u, 0u),
                                U((ending > 0u) | !continues), U(faults)});
        });
    }

private:
    /// Leaves the fold of each segment in the place of its last element, clears the marks, and
    /// returns the carry for the next tile.
    template <class Group, class Staging, class Marks, class Number, class Value, class Flag>
    WEFT_HD Value scan_tile(Group group, Staging staging, Marks marks, const Number& count,
                            const Value& init, const Value& carry, const Flag& has_carry) const {
        const auto& join = this->join;
        const Number thread = group.thread(), first = thread * items;

        Value running = init;
        Number own_marks = 0u;
        const auto take = [&](unsigned k) {
            const Value x = weft::load(staging, first + k);
            if (k > 0)
                running = join.fold_values(running, x);
            else
                weft::if_(
                    thread == 0u && has_carry, [&] { running = join.fold_values(carry, x); },
                    [&] { running = x; });
            weft::if_(weft::load(marks, first + k) != 0u, [&] {
                weft::store(staging, first + k, running);
                weft::store(marks, first + k, 0u);
                own_marks |= 1u << k;
                running = init;
            });
        };
        weft::if_(
            first + items <= count, [&] { unrolled<items>(take); },
            [&] { for_own_items<items>(group, count, take); });

        // Only a thread's first segment can have begun in an earlier thread.
        const auto found = fold_threads(group, std::tuple<Number, Value>(own_marks, running), join,
                                        (count + (items - 1)) / items);
        weft::if_(own_marks != 0u && thread > 0u, [&] {
            const Number place = first + cast<std::uint32_t>(weft::countr_zero(own_marks));
            weft::store(
                staging, place,
                join.fold_values(std::get<1>(found.before), Value(weft::load(staging, place))));
        });
        return std::get<1>(found.total);
    }
};

/// Scans the tails, and completes each segment that began in an earlier stretch.
template <class System, class Shape, class Results>
struct join_stretches : Results {
    using is_trusted = void;
    pointer<System, std::uint32_t> faults;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        using number = lane<std::uint32_t, Group>;
        using value = lane<decltype(Results::init), Group>;
        using piece = std::tuple<number, value>;
        constexpr unsigned joined = Shape::joined, tile = joined * Group::size();
        const number count = static_cast<std::uint32_t>(this->notes.size());

        number start = 0u, found = 0u;
        piece carry(1u, as_item<value>(this->init));
        const auto join_tile = [&] {
            auto pieces = blank_items<piece, joined>();
            auto heads = blank_items<value, joined>();
            auto completed = blank_items<lane<std::size_t, Group>, joined>();
            unrolled<joined>([&](unsigned k) {
                // With no branch, the loads overlap.
                const number own = weft::min(start + group.thread() * joined + k, count - 1u);
                const auto note = weft::load(this->notes, own);
                pieces[k] = piece(cast<std::uint32_t>(note.restarts), group.read(this->tails, own));
                heads[k] = group.read(this->heads, own);
                completed[k] = note.completed;
                found |= cast<std::uint32_t>(note.faults);
            });
            found = cooperative::reduce(group, found, std::bit_or<>{});

            const number sound = select(found == 0u, count - start, 0u);
            carry = cooperative::exclusive_scan(group, pieces, carry, this->join, sound);
            for_own_items<joined>(group, sound, [&](unsigned k) {
                weft::if_(completed[k] > 0u, [&] {
                    weft::store(this->out, completed[k] - 1u,
                                this->join.fold_values(std::get<1>(pieces[k]), heads[k]));
                });
            });
            start += tile;
        };
        weft::while_([&] { return start < count; }, join_tile);
        weft::if_(group.thread() == 0u, [&] { weft::store(faults, 0, found); });
    }
};

/// Queues the reduction, which sets `faults[0]` unless the offsets are sound and within `room`.
template <class System, class Shape, class In, class Offsets, class Out, class Acc, class Op>
void fold_segments_on_groups(In values, std::size_t room, Offsets offsets, size_on<System> segments,
                             Out out, const Acc& init, const Op& op,
                             pointer<System, std::uint32_t> faults) {
    constexpr unsigned threads = Shape::threads, tile = threads * Shape::items;
    const std::size_t groups =
        std::min<std::size_t>(divide_up(room + segments.bound(), tile), Shape::stretches);
    const temporary<System, Acc> folds(2 * groups);
    const temporary<System, stretch_note<std::size_t>> notes(groups);
    using results = segment_results<System, Out, Acc, Op>;
    const results both{
        out, init, {op}, folds.view().begin(), folds.view().subspan(groups).begin(), notes.view()};
    for_each_group<System, threads>(
        groups,
        fold_stretch<System, Shape, In, Offsets, results>{both, values, room, offsets, segments},
        shared<path_point<std::size_t>>{2}, shared<Acc>{tile}, shared<std::uint8_t>{tile});
    for_each_group<System, 256>(1, join_stretches<System, Shape, results>{both, faults});
}

} // namespace weft::detail
