// What a run has found, in the forms that its outputs need.
#pragma once

#include "../job.hpp"

#include <weft/linkage/accuracy.hpp>
#include <weft/linkage/assessment.hpp>
#include <weft/linkage/cluster_members.hpp>
#include <weft/linkage/cluster_numbers.hpp>
#include <weft/linkage/resolve.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace linker {

/// Each rank has its stretch of the lists, and the counts of all. Making it is collective.
struct outcome {
    const job& input;
    const linkage::basic_comparator& comparator;
    linkage::resolution resolved;
    linkage::assessment judged;
    linkage::cluster_numbers numbers;
    linkage::cluster_members members;
    std::map<std::size_t, std::uint64_t> clusters_of_size;
    std::uint64_t cluster_count = 0, doubt_count = 0;
    std::uint64_t matches = 0, near_misses = 0; ///< The links in the bands match and review.
    std::vector<std::string> warnings;
    std::optional<linkage::accuracy> accuracy;

    outcome(const job& from, const linkage::basic_comparator& compared, linkage::resolution found);

    const linkage::records& records() const { return comparator.records(); }
    const share& own() const { return input.ids.own(); }
    const communicator& ranks() const { return own().ranks(); }
    bool leads() const { return ranks().rank() == 0; }

    /// It is collective.
    std::vector<linkage::explanation> explain(std::span<const linkage::scored_pair> links) const;

    std::uint64_t rows_with_match() const;

    /// "12 clusters keep their numbers, ...", for a run with an earlier output.
    std::string changes_in_words() const;
};

} // namespace linker
