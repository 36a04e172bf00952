#pragma once

#include <weft/core/systems.hpp>
#include <weft/systems/host/look_back.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <functional>

namespace weft::detail::host_impl {

/// Keeps the elements of `first` whose counterpart in `tested` satisfies `pred`.
template <class System, class In, class Tested, class Out, class Pred, class Rest>
struct compaction_pass {
    using summary = std::size_t;
    using notes = tile_marks;

    on<System> system;
    In first;
    Tested tested;
    Out out;
    std::size_t room;
    Pred& pred;
    rejects<Rest> rest;
    stores mode;

    summary summarise(tile part, notes& kept) const {
        return kept.count = mark_tile<kernel_copy<Pred>>(
                   system, advanced(tested, part.offset), part.size, pred, kept.words,
                   {first, part.offset, part.size, tuning::early_eighths, 8});
    }

    static summary fold(summary a, summary b) { return a + b; }

    void emit(tile part, const notes& kept, summary before, std::size_t next) const {
        if (before + kept.count > room) return;
        compact_tile(system, advanced(first, part.offset), part.size, kept.words,
                     advanced(out, before),
                     {mode, {first, next, part.size, 0, tuning::early_eighths}});
        if constexpr (!is_discard<Rest>) {
            if (part.end() - before - kept.count > rest.room) return;
            notes others;
            for (std::size_t w = 0; w * mark_bits < part.size; ++w)
                others.words[w] = ~kept.words[w];
            compact_tile(system, advanced(first, part.offset), part.size, others.words,
                         advanced(rest.out, part.offset - before), {mode, {}});
        }
    }
};

template <class System, class In, class Tested, class Out, class Pred, class Rest>
std::size_t compact(on<System> system, In first, Tested tested, std::size_t n, Out out,
                    std::size_t room, Pred& pred, rejects<Rest> rest) {
    const compaction_pass<System, In, Tested, Out, Pred, Rest> pass{
        system, first, tested, out, room, pred, rest, stores_for(first, n, out)};
    return run_pass<System>(tiling{n, tuning::tile_size<value_of<In>>}, 0, pass);
}

template <host_system System, class In, class Out, class Pred, class Rest>
void do_copy_if(on<System> system, In first, std::size_t n, Out out, std::size_t room, Pred& pred,
                std::size_t* count, rejects<Rest> rest) {
    *count = compact(system, first, first, n, out, room, pred, rest);
}

template <host_system System, class In, class Out, class Flags>
void do_copy_flagged(on<System> system, In first, std::size_t n, Out out, std::size_t room,
                     Flags flags, std::size_t* count) {
    std::identity is_set;
    *count = compact(system, first, flags, n, out, room, is_set, rejects<>{});
}

} // namespace weft::detail::host_impl
