// Packs or scalars, for a functor that loops.
//
// A pack runs until its last lane leaves a loop, and loads lane by lane what is not adjacent, so on
// rows of uneven length scalars are several times as fast. On a search or a fractal packs are. Only
// the clock can tell the two cases apart. Both forms give the same bits, and each element runs in
// exactly one of them.
#pragma once

#include <weft/core/function_ref.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/avx2/access.hpp>
#include <weft/systems/avx2/driver.hpp>
#include <weft/systems/avx2/engine.hpp>
#include <weft/systems/avx2/pack.hpp>
#include <weft/systems/host/schedule.hpp>
#include <weft/systems/host/tuning.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace weft::detail::avx2_impl {

/// The form that leads runs alone for a *stint*. Then each form is timed on a few neighbouring
/// elements, a *heat*. Each win doubles the leader's stint, and a few losses in a row unseat it.
class race {
public:
    /// Covers `n` elements, which are whole packs, with calls of the two forms, in order.
    void run(std::size_t n, function_ref<tile> packs, function_ref<tile> scalars) {
        for (std::size_t done = 0; done < n;) {
            const function_ref<tile> leader = packs_lead_ ? packs : scalars,
                                     rival = packs_lead_ ? scalars : packs;
            const std::size_t left = n - done, heat = std::min(heat_, whole_packs(left / 2));
            recent_loops = {};
            if (stint_ > 0 || heat == 0) {
                const tile part{done, heat == 0 ? left : std::min(stint_, left)};
                stint_ -= std::min(stint_, part.size);
                leader(part);
                done = part.end();
            } else {
                const double leader_seconds = seconds_for(leader, {done, heat});
                judge(heat, leader_seconds, seconds_for(rival, {done + heat, heat}));
                done += 2 * heat;
            }
            remember(recent_loops);
        }
    }

private:
    static double seconds_for(function_ref<tile> form, tile part) {
        using clock = std::chrono::steady_clock;
        const clock::time_point start = clock::now();
        form(part);
        return std::chrono::duration<double>(clock::now() - start).count();
    }

    static double lanes_per_round(loop_tally tally) {
        return static_cast<double>(tally.lanes + 1) / static_cast<double>(tally.rounds + 1);
    }

    void remember(loop_tally recent) {
        if (recent.rounds > 0 && usual_.rounds > tuning::remembered_rounds)
            usual_ = {usual_.rounds / 2, usual_.lanes / 2};
        usual_.add(recent);
    }

    void judge(std::size_t heat, double leader_seconds, double rival_seconds) {
        const bool is_brief = std::min(leader_seconds, rival_seconds) < tuning::heat_seconds;
        heat_ = std::clamp<std::size_t>(is_brief ? 2 * heat : whole_packs(heat / 2), pack_width,
                                        tuning::max_heat_size);

        // A heat seldom meets one of the few long rows that may hold most of the work. So packs
        // are charged for the idle lanes that they have had in the long run.
        (packs_lead_ ? leader_seconds : rival_seconds) *=
            std::max(1.0, lanes_per_round(recent_loops) / lanes_per_round(usual_));
        if (leader_seconds <= rival_seconds)
            lead_ = std::min(lead_ + 1, tuning::max_lead);
        else if (lead_ > 0)
            lead_ /= 2;
        else
            packs_lead_ = !packs_lead_;
        stint_ = heat_ << lead_;
    }

    bool packs_lead_ = true;
    unsigned lead_ = tuning::first_lead;
    std::size_t heat_ = pack_width;
    std::size_t stint_ = std::size_t{pack_width} << tuning::first_lead;
    loop_tally usual_{1, pack_width};
};

/// Covers `n` elements with calls of `packs(part)` and `scalars(part)`. The scalars get at least the
/// last few, which fill no pack.
template <class Packs, class Scalars>
void run_in_best_form(on<avx2> system, std::size_t n, const Packs& packs, const Scalars& scalars) {
    // A thread's race for this kernel outlasts a call, since its share of one may be short.
    static constinit thread_local race own;
    const std::size_t done = system.uses_packs ? whole_packs(n) : 0;
    if (system.races())
        own.run(done, packs, scalars);
    else if (done > 0)
        packs({0, done});
    if (done < n) scalars({done, n - done});
}

} // namespace weft::detail::avx2_impl
