#include "summary.hpp"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>
#include <cstddef>

namespace linker {
namespace {

using json = nlohmann::ordered_json;

double rounded(double number) {
    return std::round(number * 1e4) / 1e4;
}

json counts_of(const outcome& found) {
    return {{"rows", found.input.ids.size()},
            {"clusters", found.cluster_count},
            {"rows_with_a_match", found.rows_with_match()},
            {"largest_cluster",
             found.clusters_of_size.empty() ? 0 : found.clusters_of_size.rbegin()->first},
            {"pairs_compared", found.resolved.candidates},
            {"matching_pairs", found.matches},
            {"pairs_to_review", found.doubt_count},
            {"decisions", found.input.decided.decisions.size()}};
}

json fields_of(const field_selection& chosen) {
    json fields = json::array();
    for (const field_choice& each : chosen.fields) {
        json columns = json::array();
        for (std::size_t file = 0; file < chosen.tables.size(); ++file) {
            json& names = columns.emplace_back(json::array());
            for (const std::size_t k : each.columns[file])
                names.push_back(chosen.tables[file].names[k]);
        }
        fields.push_back({{"name", chosen.name(each)},
                          {"kind", linkage::name_of(each.kind)},
                          {"columns", columns}});
    }
    return fields;
}

} // namespace

std::string summary_json(const outcome& found, const run_facts& run) {
    constexpr std::array levels{"low", "medium", "high"};
    const job& input = found.input;
    json all{{"verdict", found.judged.verdict},
             {"trust", levels.at(static_cast<std::size_t>(found.judged.trust))},
             {"estimated",
              {{"precision", rounded(found.judged.precision)},
               {"recall", rounded(found.judged.recall)}}},
             {"counts", counts_of(found)}};
    if (found.accuracy && input.truth)
        all["truth"] = {{"rows", input.truth->total},
                        {"precision", rounded(found.accuracy->precision)},
                        {"recall", rounded(found.accuracy->recall)},
                        {"f1", rounded(found.accuracy->f1)}};
    if (const linkage::cluster_changes& changes = found.numbers.changes; input.previous)
        all["previous"] = {{"kept", changes.kept},
                           {"new", changes.added},
                           {"retired", changes.retired},
                           {"merges", changes.merges},
                           {"splits", changes.splits}};
    for (const sheet& file : input.files)
        all["files"].push_back({{"path", file.path}, {"rows", file.rows.total()}});
    all["fields"] = fields_of(input.chosen);
    all["left_out"] = input.chosen.left_out;
    all["warnings"] = found.warnings;
    all["system"] = run.system;
    all["threads"] = run.threads;
    all["ranks"] = found.ranks().size();
    all["bytes_sent"] = linkage::detail::sum_over(found.ranks(), found.ranks().bytes_sent());
    for (const auto& [step, seconds] : run.times.steps())
        all["times"][step] = rounded(seconds);
    all["times"]["total"] = rounded(run.times.seconds());
    return all.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

} // namespace linker
