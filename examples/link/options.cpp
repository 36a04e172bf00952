#include "options.hpp"

#include "../common/files.hpp"
#include "words.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <initializer_list>
#include <utility>

namespace linker {
namespace {

template <class T>
T one_of(std::string_view flag, std::string_view given,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
    std::string known;
    for (const auto& [name, value] : choices) {
        if (folded(given) == name) return value;
        known += joined(known.empty() ? "" : ", ", name);
    }
    refuse(flag, ' ', cited(given), " is none of ", known);
}

weft::linkage::thresholds thresholds_at(std::string_view text) {
    double match = 0;
    const auto read = std::from_chars(text.data(), text.data() + text.size(), match);
    if (read.ptr != text.data() + text.size() || !(match > 0 && match < 1))
        refuse("--threshold ", cited(text),
               " is not a probability above 0 and below 1, such as 0.9");
    return {match, std::min(match, weft::linkage::thresholds{}.review)};
}

char delimiter_named(std::string_view name) {
    if (name.size() == 1 && name != "\"" && name != "\n") return name[0];
    return one_of<char>("--delimiter", name,
                        {{"tab", '\t'}, {"\\t", '\t'}, {"comma", ','}, {"semicolon", ';'}});
}

void add_date_order(spelling_hints& hints, std::string_view argument) {
    const std::size_t colon = argument.rfind(':');
    const auto order = one_of<date_order>(
        "--date-order", argument.substr(colon + 1),
        {{"dmy", date_order::dmy}, {"mdy", date_order::mdy}, {"ymd", date_order::ymd}});
    if (colon == argument.npos)
        hints.order = order;
    else
        hints.order_of_column.emplace_back(argument.substr(0, colon), order);
}

} // namespace

options::options(example::command_line& line) {
    std::optional<std::string> threshold, delimiter, mark, header;
    std::vector<std::string> date_orders;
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
    line.add_text("--encoding", format.encoding,
                  "The files' encoding, by its iconv name (default: UTF-8)");
    line.add_text("--delimiter", delimiter, "A character, or tab (default: found from the file)");
    line.add_text("--header-line", header,
                  "The line of the column names; 0 for none (default: found from the file)");
    line.add_list("--date-order", date_orders,
                  "dmy, mdy or ymd, for columns that do not show theirs; or COLUMN:ORDER");
    line.add_text("--decimal", mark, "point or comma, for columns that do not show theirs");
    line.parse("Finds the rows of CSV files that describe the same person or thing.");
    backend = line.backend();

    if (files.empty() || files.size() > 2)
        refuse("give one CSV file to deduplicate, or two to link (see --help)");
    if (files.size() == 1 && one_to_one) refuse("--one-to-one needs two files");
    if (one_to_one && deduplicate) refuse("--one-to-one and --deduplicate exclude each other");
    if (all_pairs && (!blocks.empty() || max_pairs != 0))
        refuse("--all-pairs excludes --block and --max-pairs");
    if (threshold) thresholds = thresholds_at(*threshold);
    if (delimiter) format.delimiter = delimiter_named(*delimiter);
    if (header && (!is_digits(*header) || header->size() > 9))
        refuse("--header-line ", cited(*header), " is not the number of a line");
    if (header) format.header_line = std::stoul(*header);
    if (mark)
        hints.decimal_mark = one_of<char>("--decimal", *mark,
                                          {{"point", '.'}, {"comma", ','}, {".", '.'}, {",", ','}});
    for (const std::string& argument : date_orders)
        add_date_order(hints, argument);
    if (output == "-") output.reset();
}

void options::check_outputs() const {
    namespace fs = std::filesystem;
    std::vector<std::string> taken = files;
    if (truth) taken.push_back(*truth);
    if (model && model != save_model) taken.push_back(*model);
    for (const auto& wanted : {output, pairs, report, save_model}) {
        if (!wanted) continue;
        const std::string path = wanted.value_or("");
        example::require_writable(path);
        std::error_code ignored;
        const fs::path target = fs::weakly_canonical(fs::absolute(path), ignored);
        for (const std::string& other : taken)
            if (!fs::is_other(path, ignored) &&
                target == fs::weakly_canonical(fs::absolute(other), ignored))
                refuse("cannot write ", path, ": that would replace ", other,
                       ", which this run also uses");
        taken.push_back(path);
    }
}

} // namespace linker
