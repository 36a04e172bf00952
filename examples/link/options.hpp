// weft-link's arguments.
#pragma once

#include "../common/command_line.hpp"
#include "input/file_column.hpp"
#include "input/sheet.hpp"

#include <weft/linkage/model.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace linker {

struct options {
    std::vector<std::string> files, fields, blocks, decisions;
    std::optional<std::string> id, backend, model, truth, previous;
    std::optional<std::string> output, pairs, report, save_model, review, merged, summary;
    std::optional<weft::linkage::thresholds> thresholds;
    bool one_to_one = false, deduplicate = false, all_pairs = false, with_columns = false;
    std::uint64_t max_pairs = 0, memory = 0, threads = 0;
    std::map<std::string, sheet_format> formats; ///< Of each file that is read, by its path.
    std::vector<spelling_hints> hints;           ///< Of each of `files`.

    /// Throws where arguments make no sense, alone or together.
    explicit options(example::command_line& line);

    /// Throws if an output could not be written, or would replace an input or another output.
    void check_outputs(const communicator& ranks) const;

    bool writes_to_standard_output() const;

    /// Whether any output has values of the input, beside its ids.
    bool shows_values() const { return with_columns || merged || review || report; }

private:
    std::vector<std::string> tables() const; ///< All CSV files that are read.
    std::vector<std::string> named_outputs() const;
};

} // namespace linker
