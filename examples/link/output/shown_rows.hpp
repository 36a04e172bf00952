// What the outputs show of some records, whichever ranks have them.
#pragma once

#include "outcome.hpp"

#include <weft/linkage/ranks/route.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace linker {

/// Each list has an element for each wanted record. Making it is collective.
struct shown_rows {
    const linkage::detail::lookup owners;
    cells ids;
    linkage::detail::bulk<std::uint64_t> clusters; ///< By their numbers.
    std::vector<cells> values;                     ///< For each field, if they were asked for.

    shown_rows(const outcome& found, std::span<const std::uint32_t> records, bool with_values);

    /// The left and the right record of each link in turn.
    shown_rows(const outcome& found, std::span<const linkage::scored_pair> links, bool with_values);

    bool is_joined(std::size_t link) const { return clusters[2 * link] == clusters[2 * link + 1]; }
};

/// Calls `visit(first, count)` for this rank's `n` rows of an output, some at a time, and as often
/// as on the other ranks.
void in_rounds(const communicator& ranks, std::size_t n,
               const std::function<void(std::size_t, std::size_t)>& visit);

} // namespace linker
