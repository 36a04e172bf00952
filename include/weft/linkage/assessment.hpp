// How far a result can be trusted, and what to review, judged without labels.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/doubts.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/resolve.hpp>
#include <weft/linkage/train/anchors.hpp>
#include <weft/linkage/train/little_evidence.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::linkage {

enum class trust : std::uint8_t { low, medium, high };

class assessment {
public:
    /// Estimates over pairs of records. Each is 1 where there are no pairs to get wrong, and NaN
    /// where the fields cannot tell entities apart.
    double precision = 1, recall = 1;
    linkage::trust trust = trust::high;
    std::string verdict; ///< One sentence, for the person who will use the clusters.
    /// What is worth a person's decision, from the most expected errors down. If ranks share the
    /// records, each has a stretch of these.
    std::vector<doubt> doubts;

    assessment(const records& all, const resolution& found) {
        all.ranks().together([&, this] { assess(all, found); });
    }

private:
    void assess(const records& all, const resolution& found) {
        weft::detail::require_same_size("assessment", "the records", all.own().size(),
                                        "the clusters", found.clusters.size());
        // The band of review reaches as far above the threshold as below it.
        const thresholds bands = found.model.thresholds;
        const double sure = std::max(2 * weight_of(bands.match) - weight_of(bands.review),
                                     weight_of(detail::tuning::least_sure_chance));
        doubts = detail::find_doubts(all.own(), found.clusters, found.links,
                                     std::max(sure, detail::tuning::certain_weight));
        const std::size_t joins = estimate(all.own(), found.clusters);
        std::erase_if(
            doubts, [&](const doubt& each) { return each.is_joined && each.link.weight >= sure; });
        detail::sort_doubts(all.ranks(), doubts);
        judge(all, joins, detail::on_any(all.ranks(), !doubts.empty()), found.has_narrow_blocking);
    }

    /// Returns how many records have joined an earlier one.
    std::size_t estimate(const distributed::share& own, std::span<const std::uint32_t> clusters) {
        std::uint64_t counts[2] = {};
        detail::bulk<std::uint32_t> sizes = detail::filled(clusters.size(), 0u);
        detail::lookup(own, clusters)
            .put([](std::size_t) { return char{}; },
                 [&](std::size_t first, char) {
                     counts[0] += sizes[first] > 0 ? 1 : 0;
                     counts[1] += sizes[first]++;
                 });
        detail::add_up(own.ranks(), counts);
        detail::exact_sum joined, apart;
        for (const doubt& each : doubts)
            (each.is_joined ? joined : apart).add(each.expected_errors);
        const double pairs = static_cast<double>(counts[1]), wrong = joined.over(own.ranks()),
                     missed =
                         apart.over(own.ranks()) + detail::tuning::unseen_per_false_pair * wrong;
        if (pairs > 0) precision = 1 - wrong / pairs;
        if (pairs + missed > 0) recall = (pairs - wrong) / (pairs - wrong + missed);
        return counts[0];
    }

    static std::string percent(double share) {
        return share > 0.99 ? "over 99%" : detail::message("about ", std::lround(100 * share), '%');
    }

    /// What the model cannot see, and so what its own estimates leave out; or null.
    static const char* caveat_for(const records& all, std::span<const std::size_t> varying,
                                  std::size_t joins, bool has_doubts, bool has_narrow_blocking) {
        namespace tuning = detail::tuning;
        if (has_narrow_blocking)
            return ", but that leaves out any matches that the blocking kept from being compared";
        if (joins <= tuning::few_joins && has_doubts &&
            static_cast<double>(joins) <=
                tuning::most_chance_joins * static_cast<double>(all.size()))
            return ", but lookalikes alone could make so few matches";
        if (varying.size() <= 1 ||
            (!all.links_only() && detail::anchor_finder(all, varying).anchors.size() == 1))
            return ", but one field alone says what a row is, so lookalikes may pass unnoticed";
        return nullptr;
    }

    void judge(const records& all, std::size_t joins, bool has_doubts, bool has_narrow_blocking) {
        namespace tuning = detail::tuning;
        const auto say = [&](linkage::trust level, const auto&... sentence) {
            trust = level;
            verdict = detail::message(sentence...);
        };
        const std::vector<std::size_t> varying = detail::varying_fields(all);
        if (detail::cannot_tell_apart(all, varying)) {
            precision = recall = std::numeric_limits<double>::quiet_NaN();
            return say(trust::low,
                       "Do not rely on this result: these fields cannot tell one entity "
                       "from another, so its precision and recall are unknown.");
        }
        if (joins == 0 && has_narrow_blocking)
            return say(
                trust::low,
                "No rows match, but the blocking may have kept matches from being compared.");
        if (joins == 0 && !has_doubts)
            return say(trust::high, "No rows match, and no pair comes close.");
        if (joins == 0)
            return say(trust::medium, "No rows match, but some pairs come close, so review those.");

        const std::string figures = detail::message(
            percent(precision), " of its matches are right (precision) and it finds ",
            percent(recall), " of the true ones (recall)");
        const double least = std::min(precision, recall);
        if (least < tuning::least_usable)
            return say(trust::low, "Do not rely on this result until it is reviewed: by estimate, ",
                       figures, '.');
        const char* const caveat = caveat_for(all, varying, joins, has_doubts, has_narrow_blocking);
        if (caveat != nullptr || least < tuning::least_trusted)
            return say(trust::medium, "Check this result before you rely on it: by estimate, ",
                       figures, caveat != nullptr ? caveat : "", '.');
        say(trust::high, "You can trust this result: by estimate, ", figures, '.');
    }
};

} // namespace weft::linkage
