#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/host_work.hpp>
#include <weft/linkage/text/numbering.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <span>

namespace weft::linkage::detail {

/// The distinct records that some pairs name, and those pairs by places among them. The records are
/// in order, since the test for swapped values and the ties of clustering go by that.
struct named_records {
    bulk<u32> records;
    bulk<record_pair> pairs;

    template <class Pair>
    named_records(std::size_t n, const Pair& pair_at) {
        const auto end = [&](std::size_t k) { return end_of(pair_at(k / 2), k); };
        const numbering distinct = numbering::of_keys(2 * n, end);
        const std::size_t count = distinct.firsts.size();
        records = tabulated<u32>(count, [&](std::size_t k) { return end(distinct.firsts[k]); });
        bulk<u32> order = tabulated<u32>(count, [](std::size_t k) { return static_cast<u32>(k); }),
                  places(count);
        parallel<weft::detail::plain_host>::sort_by_key(records, order);
        for (u32 k = 0; k < count; ++k)
            places[order[k]] = k;
        pairs = tabulated<record_pair>(n, [&](std::size_t k) {
            return record_pair{places[distinct.of_item[2 * k]],
                               places[distinct.of_item[2 * k + 1]]};
        });
    }

    explicit named_records(std::span<const record_pair> given)
        : named_records(given.size(), [&](std::size_t k) { return given[k]; }) {}
};

} // namespace weft::linkage::detail
