#include "options.hpp"

#include "../common/files.hpp"
#include "input/flags.hpp"
#include "words.hpp"

#include <algorithm>
#include <charconv>

namespace linker {
namespace {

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
    line.add_list("FILE", files, "One CSV file to deduplicate, or two to link");
    line.add_text("--output", output,
                  "The CSV file of id, cluster and source (default: standard output)");
    line.add_text("--id", id,
                  "The column of ids, or COLUMN=COLUMN for two files (default: the row number)");
    line.add_list("--field", fields,
                  "COLUMN:KIND, once for each field to compare (default: inferred). A+B joins "
                  "columns, and A=B gives "
                  "the second file's. Kinds: name, date, timestamp, address, id, phone, email, "
                  "licence_plate, number, "
                  "coordinate, category, text, alias_list");
    line.add_flag("--one-to-one", one_to_one, "A row links to at most one row of the other file");
    line.add_flag("--deduplicate", deduplicate, "With two files, look within each too");
    line.add_text("--threshold", threshold,
                  "The probability from which a pair is a match (default: 0.5)");
    line.add_list(
        "--block", blocks,
        "Compare rows that share these, as in surname:3+dob; may be repeated (default: automatic)");
    line.add_flag("--all-pairs", all_pairs, "Compare every pair of rows");
    line.add_number("--max-pairs", max_pairs, UINT64_MAX,
                    "Drop the largest blocks until this many pairs remain; 0 for the default");
    line.add_size("--memory", memory, "The memory for a batch of pairs, such as 200MB");
    line.add_text("--pairs", pairs,
                  "Write the scored pairs, with each field's weight, to this CSV file");
    line.add_text("--report", report, "Write a report to this HTML file");
    line.add_text("--save-model", save_model, "Write the model to this JSON file");
    line.add_text("--model", model, "Score by this model, and train nothing");
    line.add_text("--truth", truth,
                  "Measure precision, recall and F1 against this CSV file of id and cluster");
    reading_flags reading(line);
    line.parse("Finds the rows of CSV files that describe the same person or thing.");
    backend = line.backend();

    if (files.empty() || files.size() > 2)
        refuse("give one CSV file to deduplicate, or two to link (see --help)");
    if (files.size() == 1 && one_to_one) refuse("--one-to-one needs two files");
    if (one_to_one && deduplicate) refuse("--one-to-one and --deduplicate exclude each other");
    if (all_pairs && (!blocks.empty() || max_pairs != 0))
        refuse("--all-pairs excludes --block and --max-pairs");
    if (threshold) thresholds = thresholds_at(*threshold);
    if (output == "-") output.reset();

    reading.inputs = files;
    if (truth) reading.inputs.push_back(*truth);
    for (const std::string& path : files) {
        formats.push_back(reading.format_of(path));
        hints.push_back(reading.hints_of(path));
    }
    if (truth) truth_format = reading.format_of(*truth, true);
}

std::vector<std::string> options::named_outputs() const {
    std::vector<std::string> paths;
    for (const auto& wanted : {output, pairs, report, save_model})
        if (wanted) paths.push_back(wanted.value_or(""));
    return paths;
}

void options::check_outputs() const {
    std::vector<std::string> outputs = named_outputs(), inputs = files;
    std::ranges::for_each(outputs, example::require_writable);
    if (!output) outputs.insert(outputs.begin(), "/dev/stdout");
    if (truth) inputs.push_back(*truth);
    if (model && model != save_model) inputs.push_back(*model);
    example::require_apart(outputs, inputs);
}

bool options::writes_to_standard_output() const {
    return !output || std::ranges::any_of(named_outputs(), example::is_standard_output);
}

} // namespace linker
