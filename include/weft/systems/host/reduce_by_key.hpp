// reduce_by_key on the host, and run-length encoding as its special case.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/systems/host/look_back.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/scan.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>

namespace weft::detail::host_impl {

/// Whether the two keys of a pair differ.
struct differs {
    WEFT_HOST_CALLS_ALLOWED
    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return !(std::get<0>(pair) == std::get<1>(pair));
    }
};

/// A tile emits the values of the runs that *end* in it, and the first key after each such end.
template <class System, class Acc, class Keys, class Values, class OutKeys, class OutValues,
          class Op>
struct runs_pass {
    struct summary {
        std::size_t ended = 0;
        std::optional<Acc> open; ///< The values since the last end.
    };
    using notes = tile_marks;
    using run_ends = std::conditional_t<lane_scalar<value_of<Keys>>, lanewise<differs>, differs>;

    on<System> system;
    Keys keys;
    Values values;
    std::size_t n;
    OutKeys out_keys;
    OutValues out_values;
    std::size_t room;
    Op& op;
    stores mode = stores_for(keys, n, out_keys);

    /// The elements of a tile that have a next one.
    std::size_t followed(tile part) const { return part.size - (part.end() == n ? 1 : 0); }

    summary summarise(tile part, notes& ends) const {
        const zip_iterator neighbours(advanced(keys, part.offset), advanced(keys, part.offset + 1));
        const std::size_t ended = ends.count =
            mark_tile<run_ends>(system, neighbours, followed(part), {}, ends.words,
                                {keys, part.offset, part.size, tuning::early_eighths, 8});
        if (part.end() == n) {
            append_mark(ends.words, followed(part));
            return {ended + 1, {}};
        }
        const std::size_t open = after_last_mark(ends.words, part.size);
        if (open == part.size) return {ended, {}};
        return {ended, reduce_tile<Acc>(system, advanced(values, part.offset + open),
                                        part.size - open, op)};
    }

    summary fold(const summary& a, const summary& b) const {
        return {a.ended + b.ended, b.ended > 0 ? b.open : combine_present(op, a.open, b.open)};
    }

    void emit(tile part, const notes& ends, const summary& before, std::size_t next) const {
        if (before.ended + ends.count >= room) return;
        // Where the values are not in memory, their loop takes over half of the keys.
        constexpr bool stored = std::is_pointer_v<Values>;
        constexpr unsigned early = tuning::early_eighths, split = stored ? early : early / 2;
        if constexpr (!is_discard<OutKeys>) {
            if (part.offset == 0) at(out_keys, 0) = static_cast<value_of<OutKeys>>(at(keys, 0));
            compact_tile(system, advanced(keys, part.offset + 1), followed(part), ends.words,
                         advanced(out_keys, before.ended + 1),
                         {mode, {keys, next, part.size, 0, split}});
        }
        if constexpr (!is_discard<OutValues>)
            reduce_runs_tile(system, advanced(values, part.offset), part.size, ends.words,
                             before.open, advanced(out_values, before.ended), op,
                             {mode, stored ? lookahead(values, next, part.size, 0, 8)
                                           : lookahead(keys, next, part.size, split, early)});
    }
};

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
std::size_t reduce_few_by_key(Keys keys, std::size_t n, Values values, OutKeys out_keys,
                              OutValues out_values, std::size_t room, Op& op) {
    using key = value_of<Keys>;
    std::size_t runs = 0;
    for (std::size_t i = 0; i < n; ++runs) {
        if constexpr (!is_discard<OutKeys>) {
            if (runs < room) at(out_keys, runs) = static_cast<value_of<OutKeys>>(at(keys, i));
        }
        Acc total = static_cast<Acc>(at(values, i));
        for (++i; i < n &&
                  static_cast<const key&>(at(keys, i - 1)) == static_cast<const key&>(at(keys, i));
             ++i)
            total = combine(op, total, static_cast<Acc>(at(values, i)));
        if constexpr (!is_discard<OutValues>) {
            if (runs < room) at(out_values, runs) = static_cast<value_of<OutValues>>(total);
        }
    }
    return runs;
}

template <class Acc, host_system System, class Keys, class Values, class OutKeys, class OutValues,
          class Op>
void do_reduce_by_key(on<System> system, Keys keys, std::size_t n, Values values, OutKeys out_keys,
                      OutValues out_values, std::size_t room, Op& op, std::size_t* count) {
    if (n <= tuning::few_elements) {
        *count = reduce_few_by_key<Acc>(keys, n, values, out_keys, out_values, room, op);
        return;
    }
    const runs_pass<System, Acc, Keys, Values, OutKeys, OutValues, Op> pass{
        system, keys, values, n, out_keys, out_values, room, op};
    *count = run_pass<System>(tiling{n, tuning::tile_size<value_of<Keys>, Acc>}, {}, pass).ended;
}

template <class Length, host_system System, class Keys, class OutKeys, class OutLengths>
void do_run_length_encode(on<System> system, Keys keys, std::size_t n, OutKeys out_keys,
                          OutLengths out_lengths, std::size_t room, std::size_t* count) {
    std::plus<> add;
    do_reduce_by_key<Length>(system, keys, n, constant_iterator<Length>(1), out_keys, out_lengths,
                             room, add, count);
}

} // namespace weft::detail::host_impl
