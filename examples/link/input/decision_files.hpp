// Files of pairs that a person has decided.
#pragma once

#include "row_ids.hpp"
#include "sheet.hpp"

#include <weft/linkage/decisions.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace linker {

/// Every rank has all decisions. Each call is collective.
class decision_files {
public:
    std::vector<weft::linkage::decision> decisions;

    decision_files(std::span<const sheet> files, const row_ids& ids) : files_(files), ids_(ids) {}

    /// Adds the rows that have a decision. Throws at an unknown id or word.
    void read(const std::string& path, sheet_format format);

    /// Throws with the lines of those decisions.
    [[noreturn]] void refuse_lines(const weft::linkage::contradiction& found) const;

    /// Throws if that file holds decisions beside these, so that a new review would wipe them out.
    void require_no_others_in(const std::string& path) const;

private:
    std::span<const sheet> files_;
    const row_ids& ids_;
    std::vector<std::string> places_; // of each decision
};

} // namespace linker
