// Pairs and their patterns, on the host.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/block/pair_source.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/records.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::linkage::detail {

struct compared_pairs {
    /// The left records, the right ones, and then each word of the patterns.
    std::vector<bulk<u32>> columns;
    // Where ranks share the records, a pair carries what training would look up in them.
    bulk<std::uint16_t> grades; ///< For each pair in turn, one for each field.
    bulk<std::uint8_t> has_surplus;

    explicit compared_pairs(std::size_t fields) : columns(2 + pattern_words(fields)) {}

    std::size_t size() const { return columns[0].size(); }
    record_pair pair(std::size_t k) const { return {columns[0][k], columns[1][k]}; }
    unsigned level(std::size_t k, std::size_t field) const {
        return columns[2 + field / fields_per_word][k] >> field % fields_per_word * 4 & 15;
    }

    /// 0 at the levels that have no crowd.
    u32 grade(const records& all, std::size_t k, std::size_t field) const {
        if (!all.ranks().is_alone()) return grades[k * all.schema().size() + field];
        const unsigned own = level(k, field);
        return own < all.schema()[field].levels.size() ? all.frequencies(field).grade(pair(k), own)
                                                       : 0;
    }

    /// For so many pairs that come from windows.
    void reserve(std::size_t pairs, std::size_t fields) {
        for (bulk<u32>& column : columns)
            column.reserve(pairs);
        grades.reserve(pairs * fields);
        has_surplus.reserve(pairs);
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

    /// The pairs from `first` on are of that window, and among all records they are `shared`.
    void leave_window(std::size_t first, const records& window,
                      std::span<const record_pair> shared) {
        const std::size_t fields = window.schema().size();
        grades.resize(size() * fields);
        has_surplus.resize(size());
        weft::detail::on_host_threads(shared.size(), [&, this](std::size_t i) {
            const std::size_t k = first + i;
            const record_pair own = pair(k);
            // There are fewer than 2^16 distinct counts among 2^31 records.
            for (std::size_t f = 0; f < fields; ++f)
                grades[k * fields + f] = static_cast<std::uint16_t>(grade(window, k, f));
            has_surplus[k] = window.is_surplus(own.left) || window.is_surplus(own.right) ? 1 : 0;
            columns[0][k] = shared[i].left;
            columns[1][k] = shared[i].right;
        });
    }
};

} // namespace weft::linkage::detail
