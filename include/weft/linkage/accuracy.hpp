// How well clusters agree with known ones.
#pragma once

#include <weft/linkage/base.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace weft::linkage {

/// Over pairs of records. Every true pair counts, also one that blocking never proposed.
struct accuracy {
    double precision, recall, f1; ///< Each is 1 where there are no pairs to get wrong.

    /// Each record's cluster, as found and in truth. Only the equality of labels matters.
    accuracy(std::span<const std::uint32_t> found, std::span<const std::uint32_t> truth) {
        weft::detail::require_same_size("accuracy", "found", found.size(), "truth", truth.size());
        const auto pairs_with_equal = [&](auto label) {
            std::vector<std::uint64_t> labels(found.size());
            for (std::size_t r = 0; r < labels.size(); ++r)
                labels[r] = label(r);
            std::sort(labels.begin(), labels.end());
            double pairs = 0, earlier = 0;
            for (std::size_t r = 1; r < labels.size(); ++r)
                pairs += earlier = labels[r] == labels[r - 1] ? earlier + 1 : 0;
            return pairs;
        };
        const double proposed = pairs_with_equal([&](std::size_t r) { return found[r]; }),
                     real = pairs_with_equal([&](std::size_t r) { return truth[r]; }),
                     right = pairs_with_equal(
                         [&](std::size_t r) { return std::uint64_t{found[r]} << 32 | truth[r]; });
        const auto share = [](double part, double whole) { return whole > 0 ? part / whole : 1; };
        precision = share(right, proposed);
        recall = share(right, real);
        f1 = share(2 * right, proposed + real);
    }
};

} // namespace weft::linkage
