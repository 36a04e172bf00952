// How well clusters agree with known ones.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/ranks/meeting.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

namespace weft::linkage {

/// Over pairs of records. Every true pair counts, also one that blocking never proposed.
struct accuracy {
    double precision = 1, recall = 1, f1 = 1; ///< Each is 1 where there are no pairs to get wrong.

    /// Each record's cluster, as found and in truth. Only the equality of labels matters. With
    /// `ranks`, each gives any of the records.
    accuracy(std::span<const std::uint32_t> found, std::span<const std::uint32_t> truth,
             const distributed::communicator& ranks = {}) {
        ranks.together([&, this] { count(found, truth, ranks); });
    }

private:
    void count(std::span<const std::uint32_t> found, std::span<const std::uint32_t> truth,
               const distributed::communicator& ranks) {
        weft::detail::require_same_size("accuracy", "found", found.size(), "truth", truth.size());
        const auto pairs_with_equal = [&](auto label) {
            std::uint64_t pairs = 0;
            for (const std::uint64_t size :
                 detail::meeting(ranks, found.size(), label)
                     .fold_groups([](std::size_t) { return 1u; }, std::plus<>{}))
                pairs += size * (size - 1) / 2;
            return static_cast<double>(detail::sum_over(ranks, pairs));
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
