// A field's cells in one file. Flags settle its doubts, and its messages name the file's lines.
#pragma once

#include "sheet.hpp"

#include <weft/linkage/fields/choice.hpp>
#include <weft/linkage/spelling.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace linker {

using weft::linkage::date_order;

/// What the user has said about spellings.
struct spelling_hints {
    std::optional<date_order> order; ///< For the columns that do not show theirs.
    std::vector<std::pair<std::string, date_order>> order_of_column;
    std::optional<char> decimal_mark; ///< Likewise.
};

class file_column : public weft::linkage::joined_column {
public:
    /// Throws if a cell is too long to compare.
    file_column(joined_column cells, const sheet& from, std::size_t first_column,
                const spelling_hints& hints, std::vector<std::string>& warnings);

    /// Throws if neither the cells nor the hints show the order.
    void settle(weft::linkage::date_style& style) const;
    void settle(weft::linkage::number_style& style) const;

private:
    std::string name() const;
    std::string cell_in_file(std::size_t row) const;
    std::string cited_cell(std::size_t row) const;
    std::string both_orders(const weft::linkage::date_style& style) const;

    const sheet& from_;
    std::size_t first_column_;
    const spelling_hints& hints_;
    std::vector<std::string>& warnings_;
};

} // namespace linker
