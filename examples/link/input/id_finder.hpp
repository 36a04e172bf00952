// Finds the rows that another file names, also where a spreadsheet has respelled their ids.
#pragma once

#include "row_ids.hpp"
#include "sheet.hpp"

#include <weft/linkage/cluster_members.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

/// What is left of an id without outer spaces, our apostrophe, leading zeros and a final ".0".
std::string_view loose_spelling(std::string_view id);

/// The file that a cell names, with or without its extensions. Folders decide among equal names.
std::optional<std::size_t> file_named(std::string_view source, const row_ids& ids);

/// Some records of any ranks, in order, with their ids.
struct id_list {
    weft::linkage::detail::bulk<std::uint32_t> records;
    cells ids;

    /// Those that `wanted` could mean, which is the same on all ranks. It is collective.
    static id_list like(const row_ids& all, const cells& wanted);

    /// All whose loose spellings meet on this rank. It is collective.
    static id_list meeting_here(const row_ids& all);
};

class id_finder {
public:
    struct finding {
        std::vector<std::uint32_t> places; ///< In the list, of those that fit best, in order.
        bool is_exact = false;
    };

    /// `all` and `wanted` must outlive it.
    id_finder(const row_ids& all, id_list among, const cells& wanted);

    /// What a row of `wanted` can mean, in one file or in any.
    finding find(std::size_t row, std::optional<std::size_t> file) const;

    std::size_t size() const { return among_.records.size(); }
    std::uint32_t record(std::size_t place) const { return among_.records[place]; }
    std::string label(std::size_t place) const {
        return all_.label(record(place), among_.ids[place]);
    }

private:
    const row_ids& all_;
    id_list among_;
    const cells& wanted_;
    weft::linkage::detail::numbering alike_; // the ids, and then the wanted ones
    weft::linkage::cluster_members places_;  // for each of those numbers
};

} // namespace linker
