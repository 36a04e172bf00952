#include "options.hpp"

#include "../common/files.hpp"
#include "input/flags.hpp"
#include "words.hpp"

#include <weft/core/files.hpp>

#include <algorithm>
#include <charconv>
#include <system_error>
#include <utility>

namespace linker {
namespace {

/// It fits a screen of 80 by 24.
constexpr const char* help = R"(Usage: weft-link FILE... [FLAG...]
Finds the rows of CSV files, plain or gzipped, that are of one person or thing.
 --id COLUMN          The column of ids (default: row numbers)
 --output FILE        Each row's cluster (default: standard output)
 --with-columns       Puts the input's columns beside the cluster
 --merged FILE        One row for each cluster, with its commonest values
 --report FILE        A page that explains the result; --summary FILE is JSON
 --review FILE        The doubtful pairs, with a column for your decisions
 --decisions FILE     Obeys and learns from left_id,right_id,decision
 --previous FILE      Keeps the cluster numbers of an earlier --output
 --truth FILE         Measures the result against known ids and clusters
 --one-to-one         A row links to at most one row of each other file
 --deduplicate        With several files, looks within each too
 --threshold P        The probability from which a pair matches (default: 0.5)
 --field COLUMN:KIND  A field to compare (default: inferred). Kinds: name, date,
                      timestamp, address, id, phone, email, licence_plate,
                      number, coordinate, category, text, alias_list
Model:    --save-model FILE, --model FILE, --pairs FILE (with their weights)
Blocking: --block surname:3+dob, --max-pairs N, --all-pairs
Machine:  --backend NAME, --threads N, --memory SIZE
Reading:  --encoding NAME, --delimiter C, --header-line N, --decimal point|comma
          --quotes standard|none, --date-order dmy|mdy|ymd; FILE=VALUE for one
The manual is docs/weft-link.md.
)";

weft::linkage::thresholds thresholds_at(std::string_view text) {
    double match = 0;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), match);
    if (read.ptr != text.data() + text.size() || !(match > 0 && match < 1))
        refuse("--threshold ", cited(text),
               " is not a probability above 0 and below 1, such as 0.9");
    return {match, std::min(match, weft::linkage::thresholds{}.review)};
}

} // namespace

options::options(example::command_line& line) {
    std::optional<std::string> threshold;
    line.add_list("FILE", files);
    for (const auto& [name, value] : {std::pair{"--id", &id},
                                      {"--output", &output},
                                      {"--merged", &merged},
                                      {"--report", &report},
                                      {"--summary", &summary},
                                      {"--review", &review},
                                      {"--previous", &previous},
                                      {"--truth", &truth},
                                      {"--threshold", &threshold},
                                      {"--save-model", &save_model},
                                      {"--model", &model},
                                      {"--pairs", &pairs}})
        line.add_text(name, *value);
    line.add_list("--decisions", decisions);
    line.add_list("--field", fields);
    line.add_list("--block", blocks);
    line.add_flag("--with-columns", with_columns);
    line.add_flag("--one-to-one", one_to_one);
    line.add_flag("--deduplicate", deduplicate);
    line.add_flag("--all-pairs", all_pairs);
    line.add_number("--max-pairs", max_pairs, UINT64_MAX);
    line.add_number("--threads", threads, UINT16_MAX);
    line.add_size("--memory", memory);
    reading_flags reading(line);
    line.parse_with_help(help);
    backend = line.backend();

    if (files.empty()) refuse("give one CSV file to deduplicate, or several to link (see --help)");
    if (previous && !id)
        refuse("--previous needs --id, since the number of a row changes when others are added or "
               "removed");
    if (files.size() == 1 && one_to_one) refuse("--one-to-one needs two files");
    if (one_to_one && deduplicate) refuse("--one-to-one and --deduplicate exclude each other");
    if (all_pairs && (!blocks.empty() || max_pairs != 0))
        refuse("--all-pairs excludes --block and --max-pairs");
    if (threshold) thresholds = thresholds_at(*threshold);
    if (output == "-") output.reset();

    reading.inputs = tables();
    using role = reading_flags::file_role;
    for (const std::string& path : files) {
        formats.emplace(path, reading.format_of(path));
        hints.push_back(reading.hints_of(path));
    }
    if (truth) formats.emplace(*truth, reading.format_of(*truth, role::truth));
    for (const std::string& path : reading.inputs)
        formats.emplace(path, reading.format_of(path, role::own_output));
}

std::vector<std::string> options::tables() const {
    std::vector<std::string> paths = files;
    paths.insert(paths.end(), decisions.begin(), decisions.end());
    if (truth) paths.push_back(*truth);
    if (previous) paths.push_back(*previous);
    return paths;
}

std::vector<std::string> options::named_outputs() const {
    std::vector<std::string> paths;
    for (const auto& wanted : {output, pairs, report, save_model, review, merged, summary})
        if (wanted) paths.push_back(wanted.value_or(""));
    return paths;
}

void options::check_outputs(const communicator& ranks) const {
    std::vector<std::string> outputs = named_outputs(), inputs = tables();
    if (previous && previous == output) inputs.pop_back(); // which the new output brings up to date
    for (const std::string& path : outputs) {
        if (path.ends_with(".gz"))
            refuse("cannot write ", path, ": outputs are not compressed, so give another name");
        // That number may be one of MPI's own connections here.
        if (std::error_code ignored;
            !ranks.is_alone() && weft::detail::destination_of(path, ignored).descriptor > 2)
            refuse("cannot write ", path,
                   ": the launcher does not pass open files to the ranks, so give a file's name");
    }
    std::ranges::for_each(outputs, example::require_writable);
    if (!output) outputs.insert(outputs.begin(), "/dev/stdout");
    if (model && model != save_model) inputs.push_back(*model);
    example::require_apart(outputs, inputs);
}

bool options::writes_to_standard_output() const {
    return !output || std::ranges::any_of(named_outputs(), example::is_standard_output);
}

} // namespace linker
