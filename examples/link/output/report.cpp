#include "report.hpp"

#include "../words.hpp"
#include "charts.hpp"
#include "page_parts.hpp"
#include "report_clusters.hpp"
#include "shown_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace linker {
namespace {

constexpr std::string_view style =
#include "report.css"
    ;

constexpr std::size_t doubtful_shown = 40;

std::string bits(double weight) {
    return (weight >= 0.05 ? "+" : weight <= -0.05 ? "\u2212" : "") + decimal(std::abs(weight), 1);
}

std::string percent(double share) {
    return share < 0.00005 ? "<0.01%" : decimal(100 * share, share < 0.1 ? 2 : 1) + '%';
}

std::string in_words(const linkage::field& of, unsigned index) {
    using level = linkage::level;
    if (index >= of.levels.size()) return linkage::level_label(of, index);
    const level& own = of.levels[index];
    const auto& kind = linkage::detail::traits_of(of.kind);
    switch (own.test) {
    case level::edits:
    case level::edits_without_swaps:
        return counted(static_cast<std::uint64_t>(own.amount), "edit") + " apart";
    case level::is_similar:
        return message("Jaro-Winkler \u2265 ", own.amount);
    case level::overlaps:
        return message("word overlap \u2265 ", own.amount);
    case level::has_similar_part:
        return own.amount < 1 ? message("a part alike \u2265 ", own.amount) : "a part equal";
    case level::has_cosine:
        return message("cosine \u2265 ", own.amount);
    case level::is_abbreviated:
        return own.amount > 0 ? message("abbreviated, cosine \u2265 ", own.amount) : "abbreviated";
    case level::has_other_numbers:
        return "close, but another number";
    case level::is_swapped:
        return "swapped with " + own.name;
    case level::is_within_percent:
        return message("within ", own.amount, '%');
    case level::is_within:
        return message("within ", own.amount, kind.unit.empty() ? "" : " ", kind.unit);
    case level::has_same_key:
        return std::string(kind.key_means);
    default:
        return own.label();
    }
}

html verdict(const outcome& found) {
    constexpr std::array openings{"p class='verdict low'", "p class='verdict medium'",
                                  "p class='verdict high'"};
    return html::tag(openings.at(static_cast<std::size_t>(found.judged.trust)),
                     found.judged.verdict);
}

html figures(const outcome& found) {
    html all;
    const auto add = [&](const std::string& value, const char* label) {
        all += html::tag("div", html::tag("b", value), html::tag("small", label));
    };
    add(grouped(found.input.ids.size()), "rows");
    add(grouped(found.cluster_count), "clusters");
    add(grouped(found.rows_with_match()), "rows with a match");
    add(grouped(found.resolved.candidates), "pairs compared");
    add(grouped(found.doubt_count), "pairs to review");
    if (const auto& score = found.accuracy) {
        add(decimal(score->precision, 4), "precision");
        add(decimal(score->recall, 4), "recall");
        add(decimal(score->f1, 4), "F1");
    }
    html made = html::tag("div class=figures", all);
    if (found.input.previous)
        made += html::tag("p", "Since the earlier output, ", found.changes_in_words(), ".");
    return made;
}

html warnings(const outcome& found) {
    html items;
    for (const std::string& warning : found.warnings)
        items += html::tag("li", warning);
    return html::tag("section", html::tag("h2", "Warnings"),
                     found.warnings.empty() ? html::tag("p", "None.")
                                            : html::tag("ul class=warnings", items));
}

html fields(const outcome& found) {
    const job& input = found.input;
    html content = html::tag("code", flags_for(input.chosen));
    if (!input.chosen.left_out.empty())
        content += html::tag("p", "Left out: ", listed(input.chosen.left_out, 100), ".");
    return section("Fields",
                   input.is_inferred ? "Inferred from the header and the values." : "As given.",
                   content);
}

html match_weights(const linkage::model& model) {
    const auto weight_at = [&](std::size_t f, std::size_t level) {
        return std::log2(model.fields[f].m[level] / model.fields[f].u[level]);
    };
    double largest = 1;
    for (std::size_t f = 0; f < model.fields.size(); ++f)
        for (std::size_t level = 0; level < model.fields[f].m.size(); ++level)
            largest = std::max(largest, std::abs(weight_at(f, level)));
    html cards;
    for (std::size_t f = 0; f < model.fields.size(); ++f) {
        const linkage::field& own = model.schema[f];
        html rows = html::tag("tr", heading("Level"), number_heading("Matches"),
                              number_heading("Others"), number_heading("Bits"), heading(""));
        for (unsigned level = 0; level < model.fields[f].m.size(); ++level)
            rows += html::tag(
                "tr", cell(in_words(own, level)), number(percent(model.fields[f].m[level])),
                number(percent(model.fields[f].u[level])), number(bits(weight_at(f, level))),
                weight_bar(weight_at(f, level), largest));
        cards += html::tag(
            "div", html::tag("h3", own.name, html::tag("small", linkage::name_of(own.kind))),
            html::tag("table", rows));
    }
    std::vector<std::string> rivals;
    rivals.reserve(model.rivals.size());
    for (const linkage::rival& each : model.rivals)
        if (std::ranges::count(rivals, each.name) == 0) rivals.push_back(each.name);

    return section(
        "Match weights",
        message(
            "How often each level occurs among matches and among other pairs. A pair starts at ",
            bits(linkage::weight_of(model.prior)),
            " bits and gains the weight of its level in each field; each bit doubles the odds "
            "of a match. "
            "Values that agree weigh more if they are rare, and less if they are common. A missing "
            "value weighs nothing."),
        html::tag(
            "div", html::tag("div class=cards", cards),
            rivals.empty()
                ? html()
                : html::tag(
                      "p",
                      "These weights are against strangers. A pair is also weighed against being ",
                      listed(rivals, 20), ", and the lowest weight counts.")));
}

html scores(const outcome& found) {
    const linkage::thresholds bands = found.resolved.model.thresholds;
    return section(
        "Histogram of scores",
        message("The pairs that were compared, on a logarithmic scale. Matches (blue, probability ",
                bands.match, " or more): ", grouped(found.matches), ". Near misses (yellow, from ",
                bands.review, "): ", grouped(found.near_misses),
                ". The outermost bars hold all beyond 64 bits."),
        histogram_chart(found.resolved.histogram, bands));
}

html blocking(const outcome& found) {
    if (found.resolved.blocking.rules.empty())
        return section(
            "Blocking",
            "None: all " + counted(found.resolved.candidates, "pair") + " were compared.", {});
    html rows = html::tag("tr", heading("Rule"), number_heading("Pairs"),
                          number_heading("Dropped blocks"), number_heading("Their pairs"));
    for (const linkage::blocking_report::rule& rule : found.resolved.blocking.rules)
        rows +=
            html::tag("tr", cell(rule.label), number(grouped(rule.pairs)),
                      number(grouped(rule.dropped_blocks)), number(grouped(rule.dropped_pairs)));
    return section("Blocking",
                   "Rows are compared if they share all of a rule, in blocks of up to " +
                       counted(found.resolved.blocking.largest_block, "row") +
                       ". A pair counts under each rule that finds it.",
                   html::tag("table", rows));
}

/// `link` is number `k` of those that `shown` has.
html pair_table(const outcome& found, const linkage::explanation& link, const shown_rows& shown,
                std::size_t k) {
    const row_ids& ids = found.input.ids;
    const double largest = std::max(std::abs(link.prior_weight), 10.0);
    const std::size_t left = 2 * k, right = left + 1;
    const auto label = [&](std::size_t end) {
        return heading(message(
            "id ", shortened(shown.ids[end], 80),
            ids.has_sources() ? " of " + ids.source(linkage::detail::end_of(link.pair, end)) : ""));
    };
    html rows = html::tag("tr", heading("Field"), label(left), label(right), heading("Reason"),
                          number_heading("Bits"), heading(""));
    for (std::size_t f = 0; f < link.fields.size(); ++f) {
        const linkage::explanation::share& share = link.fields[f];
        rows += html::tag(share.level == linkage::missing_level ? "tr class=idle" : "tr",
                          cell(share.field), cell(shortened(shown.values[f][left], 500)),
                          cell(shortened(shown.values[f][right], 500)),
                          cell(in_words(found.resolved.model.schema[f], share.level)),
                          number(bits(share.weight)), weight_bar(share.weight, largest));
    }
    rows += html::tag("tr class=idle", html::tag("td colspan=3"),
                      cell(link.rival.empty() ? "against strangers" : "against " + link.rival),
                      number(bits(link.prior_weight)), weight_bar(link.prior_weight, largest));
    return html::tag("div class=pair",
                     html::tag("h3", "Probability ", decimal(link.probability(), 3),
                               html::tag("small", bits(link.weight), " bits; ",
                                         shown.is_joined(k) ? "in one cluster" : "kept apart")),
                     html::tag("table", rows));
}

html doubtful_pairs(const outcome& found) {
    using linkage::detail::every, linkage::detail::gathered, linkage::detail::tabulated;
    const std::size_t own =
        every(share(found.ranks(), found.judged.doubts.size()), 1, doubtful_shown).size();
    const auto nearest =
        gathered(found.ranks(), tabulated<linkage::scored_pair>(own, [&](std::size_t k) {
                     return found.judged.doubts[k].link;
                 }));
    const std::vector<linkage::explanation> links = found.explain(nearest);
    const shown_rows shown(found, nearest, true);
    html tables;
    for (std::size_t k = 0; k < links.size(); ++k)
        tables += pair_table(found, links[k], shown, k);
    return section("Doubtful pairs",
                   nearest.empty() ? "No pair came near the threshold."
                                   : message("The first ", nearest.size(), " of ",
                                             counted(found.doubt_count, "pair"),
                                             " to review, from that on which most depends. "
                                             "--review writes them all, for your decisions."),
                   tables);
}

} // namespace

std::string report_page(const outcome& found) {
    const std::span<const std::string> files = found.input.ids.sources();
    const std::string title =
        files.size() == 1 ? "Duplicates in " + files[0]
                          : message("Links between ", listed({files.begin(), files.end() - 1}, 5),
                                    " and ", files.back());
    const html body = html::tag(
        "body", html::tag("h1", title), verdict(found), figures(found), warnings(found),
        fields(found), cluster_sizes(found), largest_clusters(found), least_certain_clusters(found),
        doubtful_pairs(found), match_weights(found.resolved.model), scores(found), blocking(found));
    return message("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>"
                   "<meta name=viewport content='width=device-width, initial-scale=1'>"
                   "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                   "style-src 'unsafe-inline'\">",
                   html::tag("title", title).markup(), "<style>", style, "</style></head>\n",
                   body.markup(), "</html>\n");
}

} // namespace linker
