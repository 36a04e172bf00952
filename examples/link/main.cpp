// weft-link: CSV files in, clusters of matching rows out. docs/weft-link.md is its manual.
#include "../common/command_line.hpp"
#include "job.hpp"
#include "options.hpp"
#include "output/console.hpp"
#include "output/outcome.hpp"
#include "output/results.hpp"
#include "ranks.hpp"
#include "systems.hpp"
#include "words.hpp"

#include <weft/linkage/resolve.hpp>

#include <tbb/parallel_sort.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace linker {
namespace {

linkage::resolve_options resolving(const options& given, const job& input) {
    linkage::resolve_options chosen{.blocking = {.max_pairs = given.max_pairs},
                                    .all_pairs = given.all_pairs,
                                    .model = input.model,
                                    .thresholds = given.thresholds,
                                    .one_to_one = given.one_to_one,
                                    .with_histogram = true};
    for (const std::string& rule : given.blocks)
        chosen.blocking.rules.push_back(parse_rule(rule, input.schema()));
    return chosen;
}

outcome outcome_of(linkage::resolution resolved, const job& input,
                   const linkage::basic_comparator& records) {
    outcome found{.input = input,
                  .links = std::move(resolved.links),
                  .model = resolved.model,
                  .blocking = resolved.blocking,
                  .histogram = resolved.histogram,
                  .warnings = input.warnings};
    found.number_clusters(resolved.clusters);
    found.warnings.insert(found.warnings.end(), resolved.warnings.begin(), resolved.warnings.end());
    if (input.truth) found.accuracy.emplace(found.clusters, *input.truth);
    tbb::parallel_sort(
        found.links, [](const linkage::scored_pair& a, const linkage::scored_pair& b) {
            return std::pair(a.pair.left, a.pair.right) < std::pair(b.pair.left, b.pair.right);
        });
    found.explain = [records, scorer = linkage::basic_scorer(records, resolved.model)](
                        std::span<const linkage::scored_pair> links) {
        return scorer.explain(records, links);
    };
    return found;
}

void link_files(const options& given, const rank& own) {
    console screen(own.leads(), !given.writes_to_standard_output());
    if (own.leads()) given.check_outputs();
    const chosen_system system(given.backend, own);

    screen.progress("read");
    job input(given);
    screen.fields_chosen(input);
    linkage::resolve_options chosen = resolving(given, input);
    chosen.team = own.team;
    chosen.progress = std::bind_front(&console::progress, &screen);

    screen.progress("encode");
    const linkage::basic_comparator records =
        system.hold(input.encode(given), {.budget = given.memory});
    linkage::resolution resolved = linkage::resolve(records, chosen);
    if (!own.leads()) return;

    screen.progress("write");
    const outcome found = outcome_of(std::move(resolved), input, records);
    if (!given.output) screen.clear_progress();
    write_results(found, given);
    screen.summarise(found,
                     system.description() +
                         (own.team.size > 1 ? " with " + counted(own.team.size, "rank") : ""));
}

} // namespace
} // namespace linker

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, [](example::command_line& line) {
        const linker::options given(line);
        linker::on_every_rank([&](const linker::rank& own) { linker::link_files(given, own); });
    });
}
