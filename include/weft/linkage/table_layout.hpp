#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace weft::linkage::detail {

/// Which records are of which table.
struct table_layout {
    std::vector<std::size_t> firsts; ///< The first record of each table, and then the end.
    bool links_only;

    std::size_t size() const { return firsts.back(); }
    std::size_t table_count() const { return firsts.size() - 1; }

    std::size_t table_of(std::size_t record) const {
        return static_cast<std::size_t>(std::ranges::upper_bound(firsts, record) - firsts.begin() -
                                        1);
    }
};

} // namespace weft::linkage::detail
