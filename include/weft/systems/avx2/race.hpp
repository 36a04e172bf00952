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
class standings {
public:
    bool packs_lead() const { return packs_lead_; }
    std::size_t heat() const { return heat_; }
    std::size_t stint() const { return heat_ << lead_; }

    /// Takes note of the loops that packs have run.
    void remember(loop_tally recent) {
        if (recent.rounds > 0 && usual_.rounds > tuning::remembered_rounds)
            usual_ = {usual_.rounds / 2, usual_.lanes / 2};
        usual_.add(recent);
    }

    /// Each form has run a heat of `size` elements, in which the packs ran the loops `in_heat`.
    void judge(std::size_t size, double leader_seconds, double rival_seconds, loop_tally in_heat) {
        const bool is_brief = std::min(leader_seconds, rival_seconds) < tuning::heat_seconds;
        heat_ = std::clamp<std::size_t>(is_brief ? 2 * size : whole_packs(size / 2), pack_width,
                                        tuning::max_heat_size);

        // A heat seldom meets one of the few long rows that may hold most of the work. So packs
        // are charged for the idle lanes that they have had in the long run.
        (packs_lead_ ? leader_seconds : rival_seconds) *=
            std::max(1.0, lanes_per_round(in_heat) / lanes_per_round(usual_));
        if (leader_seconds <= rival_seconds)
            lead_ = std::min(lead_ + 1, tuning::max_lead);
        else if (lead_ > 0)
            lead_ /= 2;
        else
            packs_lead_ = !packs_lead_;
    }

private:
    static double lanes_per_round(loop_tally tally) {
        return static_cast<double>(tally.lanes + 1) / static_cast<double>(tally.rounds + 1);
    }

    bool packs_lead_ = true;
    unsigned lead_ = tuning::first_lead;
    std::size_t heat_ = pack_width;
    loop_tally usual_{1, pack_width};
};

class race {
public:
    /// Covers `n` elements, which are whole packs, with calls of the two forms, in order.
    void run(std::size_t n, function_ref<tile> packs, function_ref<tile> scalars) {
        for (std::size_t done = 0; done < n;) {
            const function_ref<tile> leader = standings_.packs_lead() ? packs : scalars,
                                     rival = standings_.packs_lead() ? scalars : packs;
            const std::size_t left = n - done, stint = standings_.stint(),
                              heat = std::min(standings_.heat(), whole_packs(left / 2));
            recent_loops = {};
            if (since_heat_ < stint || heat == 0) {
                const tile part{done, heat == 0 ? left : std::min(stint - since_heat_, left)};
                since_heat_ += part.size;
                leader(part);
                done = part.end();
            } else {
                const double leader_seconds = seconds_for(leader, {done, heat}),
                             rival_seconds = seconds_for(rival, {done + heat, heat});
                standings_.judge(heat, leader_seconds, rival_seconds, recent_loops);
                since_heat_ = 0;
                done += 2 * heat;
            }
            standings_.remember(recent_loops);
        }
    }

private:
    static double seconds_for(function_ref<tile> form, tile part) {
        using clock = std::chrono::steady_clock;
        const clock::time_point start = clock::now();
        form(part);
        return std::chrono::duration<double>(clock::now() - start).count();
    }

    standings standings_;
    std::size_t since_heat_ = 0;
};

/// Covers `n` elements with calls of `packs(part)` and `scalars(part)`. The scalars get at least
/// the last few, which fill no pack.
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
