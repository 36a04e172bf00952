// A model's weights in fixed point, whose sums are the same on every system.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/compare/rules.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <tuple>
#include <vector>

namespace weft::linkage::detail {

inline constexpr int fraction_bits = 10;
inline constexpr double steps_per_bit = 1 << fraction_bits;

inline i32 fixed_weight(double bits) {
    return static_cast<i32>(std::lround(bits * steps_per_bit));
}

inline bool weighs_by_frequency(const field& own) {
    return own.by_frequency && own.levels.front().test == level::is_equal;
}

/// Where a pair agrees exactly, u gives way to the chance of that very value:
///
///     (other records that have it + 1) / (other records + 1 / u)
///
/// That is the value's frequency in a large table, and the model's u in a small one.
struct value_frequencies {
    std::vector<i32> rarities; ///< For each field in turn, each record's weight from the numerator.
    std::vector<double> others; ///< For each field, the records with a value, less a pair.

    explicit value_frequencies(const records& all)
        : rarities(all.entries().size()), others(all.schema().size()) {
        weft::detail::on_host_threads(all.schema().size(), [&](std::size_t f) {
            if (!weighs_by_frequency(all.schema()[f])) return;
            const std::vector<u32> counts = entry_counts(all, f);
            others[f] = std::max(std::accumulate(counts.begin(), counts.end(), -2.0), 0.0);
            for (std::size_t r = 0; r < all.size(); ++r)
                if (const u32 entry = all.entries(f)[r]; entry != no_entry && counts[entry] > 2)
                    rarities[f * all.size() + r] = fixed_weight(-std::log2(counts[entry] - 1));
        });
    }
};

/// A pair is weighed against strangers, and then against each rival. The lightest weight counts.
struct fixed_model {
    /// The places of a field: one for each level, and one that is 1 if a value's rarity counts.
    static constexpr u32 per_field = 17;

    i32 match, review;
    std::size_t fields;
    std::vector<i32> priors, weights;

    fixed_model(const model& of, const value_frequencies& frequencies)
        : match(fixed_weight(weight_of(of.thresholds.match))),
          review(fixed_weight(weight_of(of.thresholds.review))), fields(of.fields.size()),
          priors{fixed_weight(weight_of(of.prior))}, weights(place(1 + of.rivals.size(), 0)) {
        for (const rival& each : of.rivals)
            priors.push_back(fixed_weight(std::log2(of.prior) - std::log2(each.prior)));
        for (std::size_t against = 0; against < priors.size(); ++against)
            for (std::size_t f = 0; f < fields; ++f) {
                const bool by_chance = against == 0 || of.rivals[against - 1].chances[f].empty();
                const std::vector<double>& u =
                    by_chance ? of.fields[f].u : of.rivals[against - 1].chances[f];
                const bool by_frequency = by_chance || of.rivals[against - 1].by_frequency;
                const double typical =
                    by_frequency ? std::log2(1 + frequencies.others[f] * of.fields[f].u[0]) : 0;
                for (std::size_t level = 0; level < u.size(); ++level)
                    weights[place(against, f) + level] =
                        fixed_weight(std::log2(of.fields[f].m[level]) - std::log2(u[level]) +
                                     (level == 0 ? typical : 0));
                weights[place(against, f) + 16] = by_frequency ? 1 : 0;
            }
    }

    std::size_t place(std::size_t against, std::size_t field) const {
        return (against * fields + field) * per_field;
    }

    i32 weight(std::size_t against, std::size_t field, unsigned level, i32 rarity) const {
        const i32* const own = &weights[place(against, field)];
        return own[level] + (level == 0 ? own[16] * rarity : 0);
    }

    scored_pair scored(record_pair pair, i32 weight) const {
        return {pair, weight / steps_per_bit,
                weight >= match    ? band::match
                : weight >= review ? band::review
                                   : band::reject};
    }
};

/// Adds the fields of one word of a pattern to a pair's weight against strangers or one rival.
template <class System>
struct add_weights {
    using is_lanewise = void;
    input<System, i32> weights, rarities; ///< From the word's first field on.
    input<System> left, words;
    pointer<System, i32> sums, lightest;
    u32 fields;
    u64 records;
    i32 prior, least;
    bool is_first_word, is_last_word;

    /// A rival can only lower a weight, so pairs below `least` are left as they are.
    template <class U>
    WEFT_HD void operator()(const U& pair) const {
        const auto so_far = load(lightest, pair);
        if_(so_far >= least, [&] {
            const U record = load(left, pair), word = load(words, pair);
            lane<i32, U> sum = prior;
            if (!is_first_word) sum = load(sums, pair);
            for (u32 f = 0; f < fields; ++f) {
                const U level = word >> 4 * f & 15u, place = level + fixed_model::per_field * f;
                sum += load(weights, place);
                if_(level == 0u, [&] {
                    sum += load(weights, place + 16u) * load(rarities, record + f * records);
                });
            }
            if (is_last_word)
                store(lightest, pair, weft::min(so_far, sum));
            else
                store(sums, pair, sum);
        });
    }
};

struct bin_of_weight {
    using is_lanewise = void;

    template <class I>
    WEFT_HD I operator()(const I& weight) const {
        constexpr i32 lowest = weight_histogram::lowest, highest = weight_histogram::highest;
        return weft::min(weft::max(weight >> int{fraction_bits}, i32{lowest}), i32{highest}) -
               i32{lowest};
    }
};

struct weighs_at_least {
    using is_lanewise = void;
    i32 least;

    template <class Link>
    WEFT_HD auto operator()(const Link& link) const {
        return std::get<2>(link) >= least;
    }
};

} // namespace weft::linkage::detail
