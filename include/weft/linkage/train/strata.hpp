// A systematic sample within each stratum of some pairs.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

class stratifier {
public:
    /// Candidates have the first `strata`, from the least likely up, and other pairs the next.
    static constexpr std::size_t strata = 64, unused = 2 * strata;

    /// A pair that is kept, for EM's sample or for its links with the other likeliest ones.
    struct choice {
        u32 place;
        float stands_for; ///< 0 if it is not in the sample.
        bool is_hopeful;
    };

    /// Adds a list of pairs, by the stratum of each. This rank has some whole chunks of it.
    void add(const communicator& ranks, bulk<std::uint8_t> places, double each_stands_for) {
        list added{std::move(places), each_stands_for};
        const auto own = chunking{added.places.size()}.collect<counts>(
            [&](counts& sizes, std::size_t k) { ++sizes[added.places[k]]; });
        added.chunks = share(ranks, own.size());
        added.sizes = gathered(ranks, own);
        for (const counts& chunk : added.sizes)
            for (std::size_t place = 0; place < all_.size(); ++place) {
                all_[place].rows += chunk[place];
                all_[place].pairs += chunk[place] * each_stands_for;
            }
        lists_.push_back(std::move(added));
    }

    /// The pairs that the candidates stand for.
    double candidates() const {
        double pairs = 0;
        for (const stratum& each : std::span(all_).first(strata))
            pairs += each.pairs;
        return pairs;
    }

    /// For each list. The likeliest strata are hopeful, until they have that many pairs.
    std::vector<bulk<choice>> choose(double hopeful) {
        set_steps(all_);
        std::size_t first_hopeful = strata;
        while (first_hopeful > 0 && hopeful > 0)
            hopeful -= all_[--first_hopeful].rows;
        std::vector<bulk<choice>> chosen;
        chosen.reserve(lists_.size());
        for (const list& each : lists_)
            chosen.push_back(choose_from(each, first_hopeful));
        return chosen;
    }

private:
    using counts = std::array<u32, unused + 1>;

    struct list {
        bulk<std::uint8_t> places;
        double each_stands_for;
        share chunks{0};
        bulk<counts> sizes{}; ///< Of the strata in each chunk of all ranks.
    };

    struct stratum {
        double rows = 0, pairs = 0;
        double step = 0, since_last = 0; ///< Of its sample.
    };

    /// Gives each stratum an equal quota, but for those that have fewer rows.
    static void set_steps(std::span<stratum> all) {
        std::vector<stratum*> by_size;
        for (stratum& each : all)
            by_size.push_back(&each);
        std::ranges::stable_sort(by_size, {}, &stratum::rows);
        double room = tuning::sampled_pairs;
        for (std::size_t k = 0; k < by_size.size(); ++k) {
            const double quota = room / static_cast<double>(by_size.size() - k);
            if (by_size[k]->rows > quota) by_size[k]->step = by_size[k]->pairs / quota;
            room -= std::min(quota, by_size[k]->rows);
        }
    }

    bulk<choice> choose_from(const list& from, std::size_t first_hopeful) {
        const double weight = from.each_stands_for;
        std::vector<std::array<stratum, 2 * strata>> starts;
        for (std::size_t k = 0; k < from.sizes.size(); ++k) {
            const counts& chunk = from.sizes[k];
            if (from.chunks.has(k)) starts.push_back(all_);
            for (std::size_t place = 0; place < all_.size(); ++place)
                if (stratum& own = all_[place]; weight < own.step)
                    own.since_last = std::fmod(own.since_last + chunk[place] * weight, own.step);
        }
        std::vector<bulk<choice>> found(starts.size());
        chunking{from.places.size()}.for_each(
            [&](std::size_t chunk, std::size_t first, std::size_t end) {
                bulk<choice> kept;
                for (std::size_t k = first; k < end; ++k) {
                    const std::size_t place = from.places[k];
                    if (place == unused) continue;
                    stratum& own = starts[chunk][place];
                    double stands_for = weight;
                    if (weight < own.step) {
                        own.since_last += weight;
                        stands_for = own.since_last >= own.step ? own.step : 0;
                        own.since_last -= stands_for;
                    }
                    if (const bool is_hopeful = place >= first_hopeful && place < strata;
                        is_hopeful || stands_for > 0)
                        kept.push_back(
                            {static_cast<u32>(k), static_cast<float>(stands_for), is_hopeful});
                }
                found[chunk] = std::move(kept);
            });
        return concatenated<choice>(found.size(), [&](std::size_t k) -> auto& { return found[k]; });
    }

    std::array<stratum, 2 * strata> all_{};
    std::vector<list> lists_;
};

} // namespace weft::linkage::detail
