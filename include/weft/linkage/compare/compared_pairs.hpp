// Pairs and their patterns, on the host.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/pass.hpp>

#include <cstddef>
#include <vector>

namespace weft::linkage::detail {

struct compared_pairs {
    /// For each pair in turn: its two records, and then its pattern.
    std::vector<u32> words;
    std::size_t width;

    explicit compared_pairs(std::size_t fields) : width(2 + pattern_words(fields)) {}

    std::size_t size() const { return words.size() / width; }
    record_pair pair(std::size_t k) const { return {words[k * width], words[k * width + 1]}; }
    unsigned level(std::size_t k, std::size_t field) const {
        return level_in(&words[k * width + 2], field);
    }

    template <class System>
    void append(const pair_batch<System>& batch) {
        const std::size_t first = words.size();
        words.resize(first + width * batch.size());
        for (std::size_t place = 0; place < width; ++place) {
            const std::vector<u32> column = to_vector(place == 0   ? batch.left
                                                      : place == 1 ? batch.right
                                                                   : batch.patterns[place - 2]);
            for (std::size_t k = 0; k < column.size(); ++k)
                words[first + k * width + place] = column[k];
        }
    }
};

} // namespace weft::linkage::detail
