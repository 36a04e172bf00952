// Several processes that share out the pairs of one job.
#pragma once

#include <weft/linkage/base.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace weft::linkage {

/// Every member has the same records and makes the same calls. Each compares its share of the
/// pairs, and each gets the result that one process would. The default is one process alone.
struct team {
    unsigned member = 0; ///< From 0 to `size - 1`.
    unsigned size = 1;
    /// Takes this member's words, and returns those of all members end to end, in their order.
    std::function<std::vector<std::uint64_t>(std::span<const std::uint64_t>)> all_gather{};

    void check() const {
        if (member >= size)
            throw invalid_argument(detail::message("a team of ", size, " has no member ", member));
        if (size > 1 && !all_gather) throw invalid_argument("a team needs an all_gather");
    }
};

} // namespace weft::linkage
