#include "console.hpp"

#include "../../common/command_line.hpp"
#include "../words.hpp"

#include <unistd.h>

#include <iostream>

namespace linker {

using example::printable;

console::console(bool speaks, bool has_standard_output)
    : is_terminal_(speaks && isatty(STDERR_FILENO) == 1),
      results_(has_standard_output ? std::cout : std::cerr) {}

void console::progress(std::string_view step, std::uint64_t done, std::uint64_t total) {
    if (!is_terminal_) return;
    std::string line(step);
    if (total > 1)
        line += message(
            ' ', static_cast<int>(100 * static_cast<double>(done) / static_cast<double>(total)),
            "% of ", counted(total, "pair"));
    if (line != shown_) std::cerr << "\r\033[K" + line << std::flush;
    shown_ = line;
}

void console::clear_progress() {
    if (!shown_.empty()) std::cerr << "\r\033[K" << std::flush;
    shown_.clear();
}

void console::fields_chosen(const job& input) {
    clear_progress();
    if (is_terminal_) print_fields(input);
}

void console::print_fields(const job& input) {
    if (!input.is_inferred) return;
    results_ << "fields: " << printable(flags_for(input.chosen)) << '\n';
    if (!input.chosen.left_out.empty())
        results_ << "left out: " << printable(listed(input.chosen.left_out, 8)) << '\n';
    results_.flush();
}

void console::summarise(const outcome& found, const run_facts& run) {
    clear_progress();
    const job& input = found.input;
    std::cerr << found.judged.verdict + '\n';
    if (!is_terminal_) print_fields(input);
    for (const std::string& warning : found.warnings)
        std::cerr << "warning: " << printable(warning) << '\n';
    std::cerr << counted(input.ids.size(), "row") << " in "
              << counted(found.cluster_count, "cluster")
              << "; rows with a match: " << grouped(found.rows_with_match())
              << "; pairs to review: " << grouped(found.doubt_count);
    if (!input.decided.decisions.empty())
        std::cerr << "; decisions: " << grouped(input.decided.decisions.size());
    if (input.previous) std::cerr << '\n' << found.changes_in_words();
    std::cerr << "\ncompared " << counted(found.resolved.candidates, "pair") << " on " << run.system
              << (found.ranks().size() > 1 ? " with " + counted(found.ranks().size(), "rank") : "")
              << " in " << decimal(run.times.seconds(), 2) << " s\n";
    if (!found.accuracy || !input.truth) return;
    if (const std::size_t known = input.truth->total; known < input.ids.size())
        std::cerr << "the truth covers " << grouped(known)
                  << " of the rows, and only their pairs count\n";
    results_ << "precision " << decimal(found.accuracy->precision, 4) << " recall "
             << decimal(found.accuracy->recall, 4) << " F1 " << decimal(found.accuracy->f1, 4)
             << '\n';
}

} // namespace linker
