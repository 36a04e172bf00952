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

struct fixed_model {
    i32 prior, match, review;
    std::vector<i32> weights; ///< Sixteen for each field, by level.

    fixed_model(const model& of, const value_frequencies& frequencies)
        : prior(fixed_weight(weight_of(of.prior))),
          match(fixed_weight(weight_of(of.thresholds.match))),
          review(fixed_weight(weight_of(of.thresholds.review))), weights(16 * of.fields.size()) {
        for (std::size_t f = 0; f < of.fields.size(); ++f)
            for (std::size_t level = 0; level < of.fields[f].m.size(); ++level) {
                const double u = of.fields[f].u[level],
                             others = level == 0 ? frequencies.others[f] : 0;
                weights[16 * f + level] = fixed_weight(std::log2(of.fields[f].m[level]) -
                                                       std::log2(u) + std::log2(1 + others * u));
            }
    }

    scored_pair scored(record_pair pair, i32 weight) const {
        return {pair, weight / steps_per_bit,
                weight >= match    ? band::match
                : weight >= review ? band::review
                                   : band::reject};
    }
};

/// Adds the fields of one word of a pattern to a pair's weight.
template <class System>
struct add_weights {
    using is_lanewise = void;
    input<System, i32> weights, rarities; ///< From the word's first field on.
    u32 fields;
    u64 records;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        const auto record = std::get<0>(pair), word = std::get<1>(pair);
        lane<i32, Pair> weight = std::get<2>(pair);
        for (u32 f = 0; f < fields; ++f) {
            const auto level = word >> 4 * f & 15u;
            weight += load(weights, level + 16 * f);
            if_(level == 0u, [&] { weight += load(rarities, record + f * records); });
        }
        return weight;
    }
};

struct bin_of_weight {
    using is_lanewise = void;

    template <class I>
    WEFT_HD I operator()(const I& weight) const {
        constexpr i32 lowest = weight_histogram::lowest, highest = weight_histogram::highest;
        return weft::min(weft::max(weight >> fraction_bits, lowest), highest) - lowest;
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
