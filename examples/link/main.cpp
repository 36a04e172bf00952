// weft-link: CSV files in, clusters of matching rows out. docs/weft-link.md is its manual.
#include "../common/command_line.hpp"
#include "../common/ranks.hpp"
#include "heap.hpp"
#include "job.hpp"
#include "options.hpp"
#include "output/console.hpp"
#include "output/outcome.hpp"
#include "output/results.hpp"
#include "stopwatch.hpp"
#include "systems.hpp"

#include <weft/linkage/resolve.hpp>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace linker {
namespace {

std::size_t threads_at_hand() {
    return weft::context<weft::cpu>::current().native().threads();
}

linkage::resolve_options resolving(const options& given, const job& input) {
    linkage::resolve_options chosen{.blocking = {.max_pairs = given.max_pairs},
                                    .all_pairs = given.all_pairs,
                                    .model = input.model,
                                    .thresholds = given.thresholds,
                                    .one_to_one = given.one_to_one,
                                    .with_histogram = given.report.has_value(),
                                    .decisions = input.decided.decisions};
    for (const std::string& rule : given.blocks)
        chosen.blocking.rules.push_back(parse_rule(rule, input.schema()));
    return chosen;
}

void link_files(const options& given, const communicator& ranks) {
    const bool leads = ranks.rank() == 0;
    stopwatch times;
    console screen(leads, !given.writes_to_standard_output());
    const auto progress = [&](std::string_view step, std::uint64_t done = 0,
                              std::uint64_t total = 0) {
        times.start(step == "compare" || step == "sample" ? "train" : step);
        screen.progress(step, done, total);
        // A rank's share of blocking leaves many small arrays, and its peak is yet to come.
        if (step == "block" && done == total && !ranks.is_alone()) (void)trim_heap(false);
    };
    if (leads) given.check_outputs(ranks);
    const bool has_threads = given.threads != 1;
    // A GPU's driver takes about as long to start as a million rows take to read and encode.
    auto starting = std::async(has_threads ? std::launch::async : std::launch::deferred,
                               [&] { return chosen_system(given.backend); });

    progress("read");
    job input(given, ranks);
    progress("infer");
    std::future<void> trimming = trim_heap(has_threads);
    input.choose_fields(given);
    screen.fields_chosen(input);
    linkage::resolve_options chosen = resolving(given, input);
    chosen.progress = progress;

    progress("encode");
    const linkage::records all = input.encode(given);
    progress("load");
    trimming = trim_heap(has_threads);
    const chosen_system system = starting.get();
    const linkage::basic_comparator records = system.hold(all, {.budget = given.memory});
    std::optional<linkage::resolution> resolved;
    try {
        resolved = linkage::resolve(records, chosen);
    } catch (const linkage::contradiction& found) {
        input.decided.refuse_lines(found);
    }

    progress("write");
    const outcome found(input, records, std::move(*resolved));
    const auto cores = static_cast<unsigned>(threads_at_hand());
    const run_facts run{system.description(), cores, times};
    if (!given.output) screen.clear_progress();
    write_results(found, given, run);
    if (leads) screen.summarise(found, run);
}

/// On at most `--threads` threads.
void link_files_on_threads(const options& given, const communicator& ranks) {
    if (given.threads == 0 || std::cmp_greater_equal(given.threads, threads_at_hand()))
        return link_files(given, ranks);
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, given.threads);
    tbb::task_arena(static_cast<int>(given.threads)).execute([&] { link_files(given, ranks); });
}

} // namespace
} // namespace linker

int main(int argc, char** argv) {
    linker::keep_large_arrays_apart();
    return example::command_line::run(argc, argv, [](example::command_line& line) {
        const linker::options given(line);
        example::on_every_rank([&](const linker::communicator& ranks) {
            linker::link_files_on_threads(given, ranks);
        });
    });
}
