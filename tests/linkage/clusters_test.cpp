// What becomes of clusters on the host: lasting numbers, and merged values.
#include "people.hpp"

#include <weft/linkage/cluster_members.hpp>
#include <weft/linkage/cluster_numbers.hpp>

#include <optional>
#include <string_view>
#include <vector>

namespace test {
namespace {

TEST(cluster_numbers, count_from_one_and_stay_with_most_of_their_rows) {
    using numbers = std::vector<u64>;
    const std::vector<u32> clusters{0, 1, 0, 3, 3, 3, 6, 7, 8};
    EXPECT_EQ(linkage::cluster_numbers(clusters).of_record, (numbers{1, 2, 1, 3, 3, 3, 4, 5, 6}));

    // 7 is split, 5 and 4 merge, 20 is gone, and 9 is split evenly.
    const std::vector<linkage::earlier_row> earlier{
        {1, 7}, {0, 7}, {2, 7}, {3, 4}, {4, 5}, {5, 5}, {std::nullopt, 20}, {7, 9}, {6, 9}};
    const linkage::cluster_numbers kept(clusters, earlier);
    EXPECT_EQ(kept.of_record, (numbers{7, 21, 7, 5, 5, 5, 22, 9, 23}));
    EXPECT_EQ(kept.changes, (linkage::cluster_changes{
                                .kept = 3, .added = 3, .retired = 2, .merges = 1, .splits = 2}));
    EXPECT_TRUE(throws<weft::invalid_argument>("no record 9", [&] {
        linkage::cluster_numbers(clusters, std::vector<linkage::earlier_row>{{9, 1}});
    }));
}

TEST(cluster_members, list_each_cluster_and_its_commonest_value) {
    const linkage::cluster_members members(std::vector<u32>{0, 1, 0, 3, 1, 0});
    ASSERT_EQ(members.size(), 3u);
    EXPECT_EQ(std::vector(members[0].begin(), members[0].end()), (std::vector<u32>{0, 2, 5}));
    EXPECT_EQ(linkage::cluster_members({}).size(), 0u);

    const auto commonest = [](const std::vector<std::string_view>& values) {
        return linkage::commonest_value(values);
    };
    EXPECT_EQ(commonest({"", "N/A", "N/A", "York"}), "York");
    EXPECT_EQ(commonest({"York", "Bath"}), "York");
    EXPECT_EQ(commonest({"Bath", "Bath", "YORK", "York", "York"}), "York");
    EXPECT_EQ(commonest({"", "n/a"}), "n/a");
    EXPECT_EQ(commonest({}), "");
}

} // namespace
} // namespace test
