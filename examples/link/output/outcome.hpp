// What a run has found, in the forms that its outputs need.
#pragma once

#include "../job.hpp"

#include <weft/linkage/accuracy.hpp>
#include <weft/linkage/blocking.hpp>
#include <weft/linkage/model.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace linker {

struct outcome {
    const job& input;
    std::vector<std::uint32_t> clusters{}; ///< Each record's, numbered from 1 as they appear.
    std::map<std::uint32_t, std::uint64_t> clusters_of_size{};
    std::vector<linkage::scored_pair> links{}; ///< In the order of their records.
    linkage::model model;
    linkage::blocking_report blocking{};
    linkage::weight_histogram histogram{};
    std::vector<std::string> warnings{};
    std::optional<linkage::accuracy> accuracy{};
    std::function<std::vector<linkage::explanation>(std::span<const linkage::scored_pair>)>
        explain{};

    /// From each record's cluster as its first record.
    void number_clusters(std::span<const std::uint32_t> firsts);

    std::uint64_t cluster_count() const;
    std::uint64_t rows_alone() const;
    std::uint64_t pairs_compared() const;
    std::uint64_t pairs_in(linkage::band which) const;
};

} // namespace linker
