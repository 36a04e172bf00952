// Finds the rows that another file names, also where a spreadsheet has respelled their ids.
#pragma once

#include "row_ids.hpp"
#include "sheet.hpp"

#include <weft/linkage/cluster_members.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace linker {

/// What is left of an id without outer spaces, our apostrophe, leading zeros and a final ".0".
std::string_view loose_spelling(std::string_view id);

/// The file that a cell names, with or without its extensions. Folders decide among equal names.
std::optional<std::size_t> file_named(std::string_view source, const row_ids& ids);

class id_finder {
public:
    struct finding {
        std::vector<std::uint32_t> records; ///< Those that fit best, in order.
        bool is_exact = false;
    };

    /// Both must outlive it.
    id_finder(const row_ids& ids, const cells& wanted);

    /// The records that a row of `wanted` can mean, in one file or in any.
    finding find(std::size_t row, std::optional<std::size_t> file) const;

private:
    const row_ids& ids_;
    const cells& wanted_;
    weft::linkage::detail::numbering alike_; // the ids, and then the wanted ones
    weft::linkage::cluster_members records_; // for each of those numbers
};

} // namespace linker
