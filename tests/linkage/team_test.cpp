// Threads stand for the processes of a team.
#include "people.hpp"

#include <barrier>
#include <span>
#include <thread>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(teams);

TYPED_TEST(teams, share_the_pairs_and_all_get_what_one_process_gets) {
    constexpr unsigned members = 3;
    const twins data(150, {1000, 200, 50, 500, 20, 100, 10, 2, 300}, std::vector(9, 0.8));
    const linkage::comparator<TypeParam> comparator(linkage::records(data.fields, data.rows));
    const linkage::resolve_options options{
        .blocking = {.max_pairs = 10'000}, .training = {5000}, .with_histogram = true};
    const linkage::resolution alone = linkage::resolve(comparator, options);

    std::vector<std::vector<u64>> sent(members);
    std::vector<u64> most_sent(members);
    std::barrier all_there(members);
    std::vector<std::jthread> threads;
    threads.reserve(members);
    for (unsigned member = 0; member < members; ++member)
        threads.emplace_back([&, member] {
            linkage::resolve_options own = options;
            own.team = {member, members, [&](std::span<const u64> words) {
                            sent[member].assign(words.begin(), words.end());
                            most_sent[member] = std::max<u64>(most_sent[member], words.size());
                            all_there.arrive_and_wait();
                            std::vector<u64> all;
                            for (const std::vector<u64>& part : sent)
                                all.insert(all.end(), part.begin(), part.end());
                            all_there.arrive_and_wait();
                            return all;
                        }};
            const linkage::resolution found = linkage::resolve(comparator, own);
            EXPECT_TRUE(found.model == alone.model);
            EXPECT_TRUE(found.links == alone.links);
            EXPECT_TRUE(found.histogram == alone.histogram);
            EXPECT_EQ(found.clusters, alone.clusters);
            EXPECT_GT(most_sent[member], 1u);
            EXPECT_TRUE(throws<weft::invalid_argument>("member 2 of the team has other", [&] {
                (member < 2 ? comparator.all_pairs() : comparator.listed_pairs({{0, 1}}))
                    .shared_among(own.team);
            }));
        });
    threads.clear();
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "no member 3", [&] { comparator.all_pairs().shared_among({3, 3}); }));
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "all_gather", [&] { comparator.all_pairs().shared_among({0, 2}); }));
}

} // namespace
} // namespace test
