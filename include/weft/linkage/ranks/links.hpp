// Brings the links that belong together to one rank, as a problem of their own.
#pragma once

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/model.hpp>
#include <weft/linkage/ranks/named_records.hpp>
#include <weft/linkage/ranks/route.hpp>
#include <weft/linkage/table_layout.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace weft::linkage::detail {

/// Records and links keep their order, so ties are broken as one process would break them.
struct gathered_links {
    bulk<scored_pair> links; ///< By places among the records.
    bulk<u32> records;

    /// The links of all ranks that have one `group(k)` come together. It is collective.
    template <class Group>
    gathered_links(const communicator& ranks, std::span<const scored_pair> own, const Group& group)
        : links(route(ranks, own.size(), [&](std::size_t k) {
                    return rank_for(ranks, group(k));
                }).send([&](std::size_t k) { return own[k]; })) {
        named_records named(links.size(), [this](std::size_t k) { return links[k].pair; });
        records = std::move(named.records);
        for (std::size_t k = 0; k < links.size(); ++k)
            links[k].pair = named.pairs[k];
    }

    /// That of all records, for these.
    table_layout layout(table_layout all) const {
        for (std::size_t& first : all.firsts)
            first = static_cast<std::size_t>(std::ranges::lower_bound(records, first) -
                                             records.begin());
        return all;
    }
};

} // namespace weft::linkage::detail
