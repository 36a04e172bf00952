// The manual's code on the algorithms.
#include <weft/algorithms.hpp>

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace manual::algorithms {

using System = weft::cpu;
using ints = std::vector<int>;
using floats = std::vector<float>;
using positions = std::vector<std::size_t>;

TEST(manual, moves) {
#include <algorithms.1.inc>
    EXPECT_EQ(weft::to_vector(by_time), (floats{2.5, 1.5, 0.5}));
    EXPECT_EQ(weft::to_vector(gaps), (ints{10, 20, 40}));
}

TEST(manual, finds) {
#include <algorithms.2.inc>
    EXPECT_EQ(weft::to_vector(balance), (ints{5, -2, 2, 3, 2}));
    EXPECT_EQ(lowest, 1u);
    EXPECT_EQ(accounts, 2u);
}

TEST(manual, sorts) {
#include <algorithms.3.inc>
    EXPECT_EQ(weft::to_vector(prices), (floats{8, 2, 5, 3, 1}));
}

TEST(manual, merges) {
#include <algorithms.4.inc>
    EXPECT_EQ(weft::to_vector(out), (ints{1, 3, 3, 3, 4, 8, 8}));
    EXPECT_EQ(weft::to_vector(left), (positions{1, 2, 3}));
    EXPECT_EQ(weft::to_vector(right), (positions{0, 0, 2}));
}

TEST(manual, folds_segments) {
#include <algorithms.5.inc>
    EXPECT_EQ(weft::to_vector(sums), (ints{3, 0, 12}));
    EXPECT_EQ(weft::to_vector(owners), (positions{0, 0, 2, 2, 2}));
}

TEST(manual, selects) {
#include <algorithms.6.inc>
    EXPECT_EQ(weft::to_vector(top), (floats{9, 4}));
    EXPECT_EQ(weft::to_vector(best), (ints{0, 2}));
    EXPECT_EQ(median, 2);
}

TEST(manual, counts_and_labels) {
    const ints row{1, 1, 0, 2};
    const auto first = row.begin();
    const std::size_t n = row.size();
    weft::allocation<System, int> labels(n), counts(2);
    {
        const auto from = first, to = first + 2;
        const std::size_t edges = 2;
#include <algorithms.7.inc>
        EXPECT_EQ(count, 2u);
    }
    {
        const ints& pixels = row;
        const std::size_t width = n, height = 1;
#include <algorithms.8.inc>
        EXPECT_EQ(count, 2u);
    }
    const double low = 0, high = 4;
#include <algorithms.9.inc>
    EXPECT_EQ(weft::to_vector(counts), (ints{3, 1}));
}

} // namespace manual::algorithms
