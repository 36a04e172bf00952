// A segmented reduction on groups, in two kernels.
//
// In the first, each group takes one stretch of the merge path, and runs a segmented scan over its
// elements, tile by tile. In the second, one group joins the parts of the segments that cross from
// one stretch into the next. Only the offsets say how many elements there are, so the kernel
// settles the length of a stretch itself, and the host need not wait to learn it.
#pragma once

#include <weft/algorithms/detail/offsets.hpp>
#include <weft/algorithms/detail/segment_cursor.hpp>
#include <weft/algorithms/detail/segment_path.hpp>
#include <weft/algorithms/detail/segment_pieces.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace weft::detail {

/// Measured on an NVIDIA H100 and an H200.
template <class System, class Acc>
struct segmented_fold_shape {
    /// Twice as many wait longer at barriers, and take a tenth more time.
    static constexpr unsigned threads = 128;
    /// Under 96 bytes in each thread leave registers for seven groups on a multiprocessor. The
    /// number is odd, so that threads do not meet in a bank of shared memory.
    static constexpr unsigned items =
        95 / std::max({sizeof(Acc), 4 * number_count<Acc>, sizeof(int)}) | 1;
    /// More serve the shortest segments, but take registers, and a longer trace.
    static constexpr unsigned segments_at_once = traces_functors<System> ? 3 : 8;
    /// Four times as many as run at once on 132 multiprocessors. 4,096 take up to 5% longer.
    static constexpr unsigned stretches = 3696;
    /// A thread's marks lie in this many words. In one, the atomics of segments of one element
    /// would queue, and take a sixth more time.
    static constexpr unsigned mark_words = std::min(items, 5u);
};

/// Places within a stretch have 32 bits, which allows this many elements and segments together.
inline constexpr std::size_t longest_path_on_groups = std::size_t{1} << 40;

template <class System, class Shape, class In, class Offsets, class Results>
struct fold_stretch : Results {
    using is_trusted = void;
    static constexpr unsigned threads = Shape::threads, items = Shape::items,
                              tile = threads * items, words = Shape::mark_words;
    In values;
    std::size_t room;
    Offsets offsets;
    size_on<System> segments;

    template <class Group, class Ends, class Staging, class Marks>
    WEFT_HD void operator()(Group group, Ends ends, Staging staging, Marks marks) const {
        using U = lane<std::size_t, Group>;
        const segment_path<Offsets, U> path{offsets, weft::load(segments)};
        const U steps = (path.length() / (tile * Shape::stretches) + 1u) * tile;
        const U used = weft::min((weft::max(path.length(), 1u) - 1u) / steps + 1u, group.count());
        weft::if_(group.index() == 0u && group.thread() == 0u,
                  [&] { weft::store(this->stretches, 0, used); });
        weft::if_(group.index() < used,
                  [&, this] { fold_own(group, path, steps, ends, staging, marks); });
    }

private:
    /// `marks` has some words for each thread, with a bit for each of its items that ends a
    /// segment.
    template <class Group, class U, class Ends, class Staging, class Marks>
    WEFT_HD void fold_own(Group group, const segment_path<Offsets, U>& path, const U& steps,
                          Ends ends, Staging staging, Marks marks) const {
        using number = lane<std::uint32_t, Group>;
        using value = lane<typename Staging::value_type, Group>;
        const number thread = group.thread();
        const value init = as_item<value>(this->init);
        unrolled<words>([&](unsigned k) { weft::store(marks, thread * words + k, 0u); });

        const path_stretch<U> own = path.stretch_of(group, steps, ends);
        const auto is_sound = path.lies_within(room) && path.length() < longest_path_on_groups &&
                              path.is_sound(own, steps);
        const auto continues = own.from.index != offset_at(offsets, own.from.segment);
        const number elements =
                         select(is_sound, cast<std::uint32_t>(own.to.index - own.from.index), 0u),
                     ending = select(is_sound,
                                     cast<std::uint32_t>(own.to.segment - own.from.segment), 0u);

        segment_cursor<Shape::segments_at_once, Offsets, Group> cursor{offsets, own.from, ending,
                                                                       thread};
        auto loaded = blank_items<lane<value_of<In>, Group>, items>();
        number start = 0u, count = 0u; // of the tile in `loaded`
        value carry = init;
        lane<bool, Group> has_carry = !continues, has_fault = !is_sound, goes_on = is_sound;

        // Each round asks for the next tile before it folds its own. The first one has none.
        const auto fold_tile = [&, this] {
            const number limit = start + count;
            weft::if_(count > 0u, [&] {
                mark_ends(cursor, marks, start, limit);
                group.barrier();
                unrolled<items>(
                    [&](unsigned k) { weft::store(staging, thread + k * threads, loaded[k]); });
            });
            const number next_count =
                load_tile(group, own.from.index + limit, elements - limit, loaded);
            weft::if_(count > 0u, [&, this] {
                group.barrier();
                carry = scan_tile(group, staging, marks, count, init, carry, has_carry);
                has_carry = true;
                group.barrier();
            });

            cursor.walk(limit, [&](const number& begin) {
                const auto is_head = cursor.segment == 0u && continues;
                has_fault = has_fault || (cursor.end < begin && !is_head);
                value result = init;
                weft::if_(cursor.end != begin && cursor.end > start,
                          [&] { result = weft::load(staging, cursor.end - start - 1u); });
                weft::if_(
                    is_head, [&] { group.write(this->heads, group.index(), result); },
                    [&] { weft::store(this->out, own.from.segment + cursor.segment, result); });
            });
            start = limit;
            count = next_count;
            goes_on = count > 0u;
        };
        weft::while_([&] { return goes_on; }, fold_tile);

        // A segment that is left has an end outside the stretch. The marks are all clear by now, so
        // the first gathers the faults.
        weft::if_(has_fault || cursor.segment < ending,
                  [&] { weft::atomic_or(marks, 0u, piece_has_fault); });
        group.barrier();
        weft::if_(thread == 0u, [&] {
            const U completed = select(continues && ending > 0u, own.from.segment + 1u, 0u);
            const number restarts = select(ending > 0u || !continues, piece_restarts, 0u);
            group.write(this->tails, group.index(), carry);
            weft::store(this->notes, group.index(),
                        completed << 2 | restarts | weft::load(marks, 0u));
        });
    }

    /// Marks the last element of each segment that ends in the tile from `start` up to `limit`.
    template <class Cursor, class Marks, class Number>
    WEFT_HD static void mark_ends(Cursor cursor, Marks marks, const Number& start,
                                  const Number& limit) {
        constexpr unsigned per_word = (items + words - 1) / words;
        cursor.walk(limit, [&](const Number& begin) {
            weft::if_(cursor.end != begin && cursor.end > start, [&] {
                const Number last = cursor.end - start - 1u, k = last % items;
                weft::atomic_or(marks, last / items * words + k / per_word, 1u << k);
            });
        });
    }

    /// Loads some of the `left` elements from `first` on, striped, and returns how many. A tile
    /// that is not the last ends with a cache line, so that the next one begins with one.
    template <class Group, class U, class Number, class Items>
    WEFT_HD Number load_tile(Group group, const U& first, const Number& left, Items& loaded) const {
        const Number thread = group.thread(),
                     count = select(left <= tile, left, tile - cast<std::uint32_t>(first) % 32u);
        const U own = first + thread;
        unrolled<items>([&](unsigned k) {
            weft::if_(thread + k * threads < count,
                      [&] { loaded[k] = read_element<engine_of<U>>(values, own, k * threads); });
        });
        return count;
    }

    /// Leaves the fold of each segment in the place of its last element, clears the marks, and
    /// returns the carry for the next tile.
    template <class Group, class Staging, class Marks, class Number, class Value, class Flag>
    WEFT_HD Value scan_tile(Group group, Staging staging, Marks marks, const Number& count,
                            const Value& init, const Value& carry, const Flag& has_carry) const {
        const auto& join = this->join;
        const Number thread = group.thread(), first = thread * items;
        Number own_marks = 0u;
        unrolled<words>([&](unsigned k) {
            own_marks |= weft::load(marks, thread * words + k);
            weft::store(marks, thread * words + k, 0u);
        });

        Value running = weft::load(staging, first);
        const auto close = [&](const auto& k) {
            weft::if_((own_marks & 1u << k) != 0u, [&] {
                weft::store(staging, first + k, running);
                running = init;
            });
        };
        // Compilers unroll the loop of constant length, and a trace holds its body only once.
        const auto take_up_to = [&](const auto& end) {
            Number k = 1u;
            weft::while_([&] { return k < end; },
                         [&] {
                             running =
                                 join.fold_values(running, Value(weft::load(staging, first + k)));
                             close(k++);
                         });
        };
        weft::if_(thread == 0u && has_carry, [&] { running = join.fold_values(carry, running); });
        close(0u);
        weft::if_(
            first + items <= count, [&] { take_up_to(unsigned{items}); },
            [&] { take_up_to(count - weft::min(first, count)); });

        // Only a thread's first segment can have begun in an earlier thread.
        const Number restarts = select(own_marks != 0u, piece_restarts, 0u);
        const auto found = fold_threads(group, std::tuple<Number, Value>(restarts, running), join,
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

/// Queues the reduction, which sets `faults[0]` unless the offsets are sound and within `room`.
template <class System, class Shape, class In, class Offsets, class Out, class Acc, class Op>
void fold_segments_on_groups(In values, std::size_t room, Offsets offsets, size_on<System> segments,
                             Out out, const Acc& init, const Op& op,
                             pointer<System, std::uint32_t> faults) {
    constexpr unsigned threads = Shape::threads, tile = threads * Shape::items;
    const std::size_t groups =
        std::min<std::size_t>(divide_up(room + segments.bound(), tile), Shape::stretches);
    const temporary<System, Acc> folds(2 * groups);
    const temporary<System, std::size_t> notes(groups + 1);
    using results = segment_results<System, Out, Acc, Op>;
    const results both{out,
                       init,
                       {op},
                       folds.view().begin(),
                       folds.view().subspan(groups).begin(),
                       notes.view().subspan(0, groups),
                       notes.view().subspan(groups)};
    for_each_group<System, threads>(
        groups,
        fold_stretch<System, Shape, In, Offsets, results>{both, values, room, offsets, segments},
        shared<path_point<std::size_t>>{2}, shared<Acc>{tile},
        shared<std::uint32_t>{threads * Shape::mark_words});
    constexpr unsigned joiners = 256; // then each has at most 15 stretches
    for_each_group<System, joiners>(1, join_stretches<System, results>{both, faults});
}

} // namespace weft::detail
