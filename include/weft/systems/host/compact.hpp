#pragma once

#include <weft/core/systems.hpp>
#include <weft/core/workspace.hpp>
#include <weft/systems/host/marks.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tile_chain.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>
#include <functional>

namespace weft::detail {

/// Keeps the elements of `first` whose counterpart in `tested` satisfies `pred`.
template <class System, class In, class Tested, class Out, class Pred>
struct compaction_pass {
    using summary = std::size_t;
    using notes = tile_marks;

    In first;
    Tested tested;
    Out out;
    Pred& pred;
    stores mode;

    summary summarise(tile part, notes& kept) const {
        return mark_tile<kernel_copy<Pred>>(
            on<System>{}, advanced(tested, part.offset), part.size, pred, kept.words,
            {first, part.offset, part.size, host_tuning::early_eighths, 8});
    }

    static summary fold(summary a, summary b) { return a + b; }

    void emit(tile part, const notes& kept, summary before, std::size_t next) const {
        compact_tile(on<System>{}, advanced(first, part.offset), part.size, kept.words,
                     advanced(out, before),
                     {mode, {first, next, part.size, 0, host_tuning::early_eighths}});
    }
};

template <class System, class In, class Tested, class Out, class Pred>
std::size_t compact(In first, Tested tested, std::size_t n, Out out, Pred& pred,
                    workspace<System>& scratch) {
    const compaction_pass<System, In, Tested, Out, Pred> pass{first, tested, out, pred,
                                                              stores_for(first, n, out)};
    return chain_tiles(tiling{n, host_tuning::tile_size<value_of<In>>}, 0, pass, scratch);
}

template <host_system System, class In, class Out, class Pred>
std::size_t copy_if(on<System>, In first, std::size_t n, Out out, Pred& pred,
                    workspace<System>& scratch) {
    return compact(first, first, n, out, pred, scratch);
}

template <host_system System, class In, class Out, class Flags>
std::size_t copy_flagged(on<System>, In first, std::size_t n, Out out, Flags flags,
                         workspace<System>& scratch) {
    std::identity is_set;
    return compact(first, flags, n, out, is_set, scratch);
}

} // namespace weft::detail
