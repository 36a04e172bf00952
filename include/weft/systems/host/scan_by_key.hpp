#pragma once

#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/host/look_back.hpp>
#include <weft/systems/host/reduce_by_key.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <cstddef>

namespace weft::detail::host_impl {

/// It summarises a tile as a reduction by key does, but emits a value for every element.
template <class Runs, class Init>
struct keyed_scan_pass : Runs {
    const Init& init;

    void emit(tile part, const typename Runs::notes& ends, const typename Runs::summary& before,
              std::size_t next) const {
        scan_runs_tile(this->system, advanced(this->values, part.offset), part.size, ends.words,
                       before.open, advanced(this->out_values, part.offset), init, this->op,
                       {stores_for(this->values, this->n, this->out_values),
                        {this->keys, next, part.size, 0, tuning::early_eighths}});
    }
};

template <class Acc, host_system System, class Keys, class Values, class Out, class Init, class Op>
void do_scan_by_key(on<System> system, Keys keys, std::size_t n, Values values, Out out,
                    const Init& init, Op& op) {
    using runs = runs_pass<System, Acc, Keys, Values, discard_iterator<>, Out, Op>;
    run_pass<System>(tiling{n, tuning::tile_size<value_of<Keys>, Acc>}, {},
                     keyed_scan_pass<runs, Init>{{system, keys, values, n, {}, out, n, op}, init});
}

} // namespace weft::detail::host_impl
