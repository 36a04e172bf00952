// The model of Fellegi and Sunter, and what it says about a pair.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/schema.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace weft::linkage {

/// The probabilities from which a pair is a match, or worth a look.
struct thresholds {
    double match = 0.5;
    double review = 0.1;

    void check() const {
        if (!(review > 0 && review <= match && match < 1))
            throw invalid_argument(detail::message("thresholds need 0 < review <= match < 1, not ",
                                                   review, " and ", match));
    }

    bool operator==(const thresholds&) const = default;
};

enum class band : std::uint8_t { reject, review, match };

/// For each level of a field, "different" included, the chance that a pair has it.
struct field_model {
    std::vector<double> m; ///< If the pair is a match.
    std::vector<double> u; ///< If it is not.
    /// The part of each m that follows the frequency of values, as all of u does; or none, for 0.
    /// Near 1 the field is noise, and even a rare value that a pair shares is no evidence.
    std::vector<double> by_frequency{};
    /// The term-frequency adjustment of each level but "different": the mean crowd as a share of
    /// the records, and the pseudo-count that is added to each crowd. If both are empty, only
    /// `equal` is adjusted, by u and 1.
    std::vector<double> crowding{}, smoothing{};

    double frequency_share(std::size_t level) const {
        return by_frequency.empty() ? 0 : by_frequency[level];
    }

    bool operator==(const field_model&) const = default;
};

/// A kind of pair that agrees more than strangers do, and yet is no match: neighbours, say.
struct rival {
    std::string name;
    double prior = 0; ///< The chance that any one of the possible pairs is of this kind.
    /// For each field, the chance of each level; or none, where it agrees as strangers do.
    std::vector<std::vector<double>> chances{};
    /// Like `chances`: the part of each that follows the frequency of values; or none, for 0.
    /// Namesakes are rarer among rare names, but families are not.
    std::vector<std::vector<double>> by_frequency{};

    double frequency_share(std::size_t field, std::size_t level) const {
        return by_frequency.empty() || by_frequency[field].empty() ? 0 : by_frequency[field][level];
    }

    bool operator==(const rival&) const = default;
};

/// How the links between tables compete for a record. The default is that they do not.
struct competition {
    /// For each table, the factor on the odds of a link whose record of that table has another.
    std::array<double, 2> further{1, 1};
    double boost = 1; ///< The factor on the prior odds of a link whose records have no other.

    bool operator==(const competition&) const = default;
};

/// It holds no values of any record.
struct model {
    static constexpr std::size_t max_rivals = 30;

    linkage::schema schema;
    std::vector<field_model> fields;
    double prior = 0.5; ///< The chance that any one of the possible pairs is a match.
    linkage::thresholds thresholds{};
    std::vector<rival> rivals{};
    linkage::competition competition{};

    /// Throws, naming the part, unless every weight is finite.
    void check() const {
        const auto require = [](bool holds, const auto&... problem) {
            if (!holds)
                throw invalid_argument(detail::message("the model is not valid: ", problem...));
        };
        require(prior > 0 && prior < 1, "its prior is not between 0 and 1");
        thresholds.check();
        const auto is_share = [](double x) { return x >= 0 && x <= 1; };
        const auto fits = [&](const std::vector<double>& shares,
                              const std::vector<double>& chances) {
            return shares.empty() ||
                   (shares.size() == chances.size() && std::ranges::all_of(shares, is_share));
        };
        const auto is_factor = [](double x) { return x > 1e-30 && x < 1e30; };
        require(fields.size() == schema.size(), "it has ", fields.size(),
                " fields, but its schema ", schema.size());
        const auto require_chances = [&](std::size_t f, const std::vector<double>& chances) {
            const std::size_t levels = schema[f].levels.size() + 1;
            require(chances.size() == levels, "field \"", schema[f].name,
                    "\" needs an m and a u for each of ", levels, " levels");
            for (const double chance : chances)
                require(chance > 0 && chance <= 1, "field \"", schema[f].name,
                        "\" has an m or a u that is not above 0 and at most 1");
        };
        for (std::size_t f = 0; f < fields.size(); ++f) {
            require_chances(f, fields[f].m);
            require_chances(f, fields[f].u);
            const field_model& own = fields[f];
            require(
                fits(own.by_frequency, own.m) && own.crowding.size() == own.smoothing.size() &&
                    (own.crowding.empty() || own.crowding.size() + 1 == own.m.size()) &&
                    std::ranges::all_of(own.crowding, is_share) &&
                    std::ranges::all_of(own.smoothing, is_factor),
                "field \"", schema[f].name,
                "\" needs, for each of its levels or for none, an m_by_frequency and a crowding "
                "from 0 to 1 and a smoothing above 0");
        }
        require(is_factor(competition.boost) &&
                    std::ranges::all_of(competition.further,
                                        [&](double x) { return is_factor(x) && x <= 1; }),
                "its competition needs a boost above 0, and further odds above 0 and at most 1");
        require(rivals.size() <= max_rivals, "it has more than ", max_rivals, " rivals");
        for (const rival& each : rivals) {
            require(!each.name.empty() && each.prior > 0 && each.prior < 1 &&
                        each.chances.size() == fields.size(),
                    "rival \"", each.name,
                    "\" needs a name, a prior between 0 and 1, and a list for each field");
            for (std::size_t f = 0; f < fields.size(); ++f)
                if (!each.chances[f].empty()) require_chances(f, each.chances[f]);
            require(each.by_frequency.empty() ||
                        std::ranges::equal(each.by_frequency, each.chances, fits),
                    "rival \"", each.name, "\" needs a by_frequency from 0 to 1 for each chance");
        }
    }

    bool operator==(const model&) const = default;
};

/// The probability of a match weight, which is in bits.
inline double probability_of(double weight) {
    return 1 / (1 + std::exp2(-weight));
}

inline double weight_of(double probability) {
    return std::log2(probability) - std::log2(1 - probability);
}

struct scored_pair {
    record_pair pair;
    double weight = 0; ///< The log2 of the odds of a match, in steps of 1/1024.
    linkage::band band = band::reject;

    double probability() const { return probability_of(weight); }

    bool operator==(const scored_pair&) const = default;
};

/// How many pairs have each whole number of bits as their weight, rounded down. A pair stops being
/// weighed against rivals once it is below the review threshold.
struct weight_histogram {
    static constexpr int lowest = -64, highest = 63; ///< These two stand for all beyond them too.

    std::array<std::uint64_t, highest - lowest + 1> pairs{};

    static std::size_t bin_of(double weight) {
        return static_cast<std::size_t>(std::clamp<double>(std::floor(weight), lowest, highest) -
                                        lowest);
    }

    bool operator==(const weight_histogram&) const = default;
};

/// A pair's weight is that of the prior plus those of its fields.
struct explanation : scored_pair {
    struct share {
        std::string field;
        unsigned level;
        std::string label;
        double weight;
    };

    /// The rival that explains the pair better than strangers do, if any. All weights are against
    /// it.
    std::string rival{};
    double prior_weight = 0;
    std::vector<share> fields{};
};

} // namespace weft::linkage
