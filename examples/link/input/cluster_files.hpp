// Files of ids and their clusters: the truth, and an earlier output.
#pragma once

#include "row_ids.hpp"
#include "sheet.hpp"

#include <weft/linkage/accuracy.hpp>
#include <weft/linkage/cluster_numbers.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace linker {

/// The true clusters of some records of any ranks.
struct known_clusters {
    std::vector<std::uint32_t> records, clusters;
    std::size_t total = 0; ///< Of all ranks.

    /// Over the pairs of those records. `found` has the clusters of this rank's `own`.
    weft::linkage::accuracy accuracy_of(std::span<const std::uint32_t> found,
                                        const share& own) const;
};

known_clusters read_truth(const std::string& path, sheet_format format, const row_ids& ids,
                          std::vector<std::string>& warnings);

std::vector<weft::linkage::earlier_row> read_previous(const std::string& path, sheet_format format,
                                                      const row_ids& ids,
                                                      std::vector<std::string>& warnings);

} // namespace linker
