#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/text/numbering.hpp>

#include <cstddef>
#include <span>

namespace weft::linkage::detail {

/// The distinct records that some pairs name, and those pairs by places among them.
struct named_records {
    bulk<u32> records;
    bulk<record_pair> pairs;

    explicit named_records(std::span<const record_pair> given) {
        const auto end = [&](std::size_t k) { return end_of(given[k / 2], k); };
        const numbering distinct = numbering::of_keys(2 * given.size(), end);
        records = tabulated<u32>(distinct.firsts.size(),
                                 [&](std::size_t k) { return end(distinct.firsts[k]); });
        pairs = tabulated<record_pair>(given.size(), [&](std::size_t k) {
            return record_pair{distinct.of_item[2 * k], distinct.of_item[2 * k + 1]};
        });
    }
};

} // namespace weft::linkage::detail
