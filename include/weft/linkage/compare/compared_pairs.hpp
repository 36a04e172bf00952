// Pairs and their patterns, on the host.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/host_work.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace weft::linkage::detail {

struct compared_pairs {
    /// The left records, the right ones, and then each word of the patterns.
    std::vector<bulk<u32>> columns;

    explicit compared_pairs(std::size_t fields) : columns(2 + pattern_words(fields)) {}

    std::size_t size() const { return columns[0].size(); }
    record_pair pair(std::size_t k) const { return {columns[0][k], columns[1][k]}; }
    unsigned level(std::size_t k, std::size_t field) const {
        return columns[2 + field / fields_per_word][k] >> field % fields_per_word * 4 & 15;
    }

    template <class System>
    void append(const pair_batch<System>& batch) {
        const std::size_t first = size();
        for (std::size_t k = 0; k < columns.size(); ++k) {
            columns[k].resize(first + batch.size());
            weft::copy(k == 0   ? batch.left
                       : k == 1 ? batch.right
                                : batch.patterns[k - 2],
                       std::span(columns[k]).subspan(first));
        }
    }
};

} // namespace weft::linkage::detail
