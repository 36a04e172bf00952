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

struct outcome {
    const job& input;
    const linkage::basic_comparator& comparator;
    linkage::resolution resolved;
    linkage::assessment judged;
    linkage::cluster_numbers numbers;
    linkage::cluster_members members;
    std::map<std::size_t, std::uint64_t> clusters_of_size;
    std::vector<std::string> warnings;
    std::optional<linkage::accuracy> accuracy;

    outcome(const job& from, const linkage::basic_comparator& compared, linkage::resolution found);

    const linkage::records& records() const { return comparator.records(); }
    std::vector<linkage::explanation> explain(std::span<const linkage::scored_pair> links) const;

    std::uint64_t rows_with_match() const;
    std::uint64_t pairs_in(linkage::band which) const;

    /// "12 clusters keep their numbers, ...", for a run with an earlier output.
    std::string changes_in_words() const;
};

} // namespace linker
