#include "ranks.hpp"
#include "support/functors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace test {
namespace {

using calls = on_ranks;
using weft::allocation;
using weft::to_vector;

constexpr std::size_t sizes[] = {0, 1, 4, 1000, 40'001};

TEST_F(calls, give_each_rank_of_a_machine_its_turn_at_the_gpus) {
    // `main` has called `take_own_gpu`. A machine's turns are 0, 1 and so on.
    MPI_Comm machine{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    const auto turn = static_cast<int>(distributed::communicator(machine).rank());
    MPI_Comm_free(&machine);
    EXPECT_EQ(weft::detail::gpu_turn, ranks.is_alone() ? -1 : turn);
}

/// Uniform; one key in half of the places; all equal; ascending; descending.
std::vector<std::vector<u32>> key_sets(std::size_t n) {
    std::vector<std::vector<u32>> sets(5, random_bits<u32>(n, n));
    for (u32& key : sets[1])
        key = key % 2 == 0 ? 1u << 31 : key;
    std::ranges::fill(sets[2], 7);
    std::ranges::sort(sets[3]);
    std::ranges::sort(sets[4], std::greater{});
    return sets;
}

TEST_F(calls, folds_and_scans_keep_the_order_of_the_ranks) {
    on_own_system([this]<class System>(System) {
        const compose<u64> op;
        const u64 init = u64{3} << 32 | 5;
        for (const std::size_t n : sizes)
            for (const distributed::share& own : shares_of(n)) {
                const std::vector<u64> maps = op.maps(n, 1);
                std::vector<u64> inclusive(n), exclusive(n);
                std::inclusive_scan(maps.begin(), maps.end(), inclusive.begin(), op);
                std::exclusive_scan(maps.begin(), maps.end(), exclusive.begin(), init, op);

                allocation<System, u64> in(stretch(maps, own)), out(own.size());
                EXPECT_EQ(distributed::reduce<System>(ranks, in.begin(), in.size(), init, op),
                          std::accumulate(maps.begin(), maps.end(), init, op));
                distributed::exclusive_scan<System>(ranks, in.begin(), in.size(), out.begin(), init,
                                                    op);
                EXPECT_TRUE(joins_to(ranks, to_vector(out), exclusive));
                distributed::inclusive_scan<System>(ranks, in.begin(), in.size(), in.begin(), op);
                EXPECT_TRUE(joins_to(ranks, to_vector(in), inclusive));
            }
    });
}

TEST_F(calls, scans_widen_and_all_ranks_get_the_same_floating_sum) {
    on_own_system([this]<class System>(System) {
        const distributed::share own = shares_of(50'000)[0];
        const allocation<System, u32> large(own.size(), UINT32_MAX);
        allocation<System, u64> sums(own.size());
        distributed::inclusive_scan<System>(ranks, large.begin(), own.size(), sums.begin(),
                                            std::plus<>{});
        EXPECT_EQ(sums.get(own.size() - 1), u64{UINT32_MAX} * own.end());

        const allocation<System, float> tenths(own.size(), 0.1f);
        const float sum = distributed::sum<System>(MPI_COMM_WORLD, tenths.begin(), own.size());
        float least = sum;
        MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_FLOAT, MPI_MIN, MPI_COMM_WORLD);
        EXPECT_EQ(sum, least);
        EXPECT_NEAR(sum, 5000, 1);
    });
}

TEST_F(calls, sorts_are_stable_and_balanced_whatever_the_keys_and_shares) {
    on_own_system([this]<class System>(System) {
        for (const std::size_t n : sizes)
            for (const std::vector<u32>& keys : key_sets(n)) {
                std::vector<u32> places(n), sorted = keys;
                std::iota(places.begin(), places.end(), 0);
                std::vector<u32> order = places;
                std::ranges::stable_sort(order, {}, [&](u32 k) { return keys[k]; });
                std::ranges::sort(sorted);
                for (const distributed::share& own : shares_of(n)) {
                    allocation<System, u32> own_keys(stretch(keys, own)),
                        values(stretch(places, own));
                    distributed::sort_by_key<System>(ranks, own_keys, values);
                    EXPECT_TRUE(joins_to(ranks, to_vector(own_keys), sorted));
                    EXPECT_TRUE(joins_to(ranks, to_vector(values), order));
                    EXPECT_EQ(values.size(), distributed::share::evenly(ranks, n).size());
                }
            }
    });
}

// A rank with one thread sorts bin by bin, and here the first has as many threads as it likes.
TEST_F(calls, ranks_of_one_thread_sort_their_bins_to_the_same_result) {
    constexpr std::size_t n = 400'000;
    std::vector<std::vector<u64>> sets(4, random_bits<u64>(n, 11));
    for (std::size_t i = 0; i < n; ++i) {
        const u64 bits = sets[0][i];
        sets[1][i] = bits >> bits % 64;
        sets[2][i] = bits % 3 == 0 ? UINT64_MAX : bits % 3 == 1 ? 0 : bits;
        sets[3][i] = bits % 40;
    }
    const weft::context<weft::cpu> own_threads(ranks.rank() == 0 ? 2 : 1);
    const auto scope = own_threads.make_current();
    std::vector<u32> places(n);
    std::iota(places.begin(), places.end(), 0);
    const distributed::share own = shares_of(n)[2];
    for (const std::vector<u64>& keys : sets) {
        std::vector<u32> order = places, values = stretch(places, own);
        std::ranges::stable_sort(order, {}, [&](u32 k) { return keys[k]; });
        std::vector<u64> own_keys = stretch(keys, own);
        distributed::sort_by_key<weft::cpu>(ranks, own_keys, values);
        EXPECT_TRUE(joins_to(ranks, values, order));
        EXPECT_TRUE(std::ranges::equal(own_keys, values, {}, {}, [&](u32 k) { return keys[k]; }));
    }
}

TEST_F(calls, sorts_keep_the_rules_for_zeros_and_nans_in_vectors_too) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const float odd[] = {0.0f, -0.0f, nan, -nan, 1, -1, HUGE_VALF};
    std::vector<float> keys;
    for (const u32 k : random_below<u32>(20'000, std::size(odd), 2))
        keys.push_back(odd[k]);
    std::vector<float> own = stretch(keys, shares_of(keys.size())[2]);
    std::ranges::stable_sort(keys, [](float a, float b) { return !std::isnan(a) && !(a <= b); });
    on_own_system([&, this]<class System>(System) {
        if constexpr (weft::host_system<System>) {
            distributed::sort<System>(ranks, own, weft::descending);
        } else {
            allocation<System, float> there(own);
            distributed::sort<System>(ranks, there, weft::descending);
            own = to_vector(there);
        }
    });
    EXPECT_TRUE(joins_to(ranks, own, keys));
}

TEST_F(calls, group_by_folds_in_input_order_into_outputs_of_the_input_size) {
    on_own_system([this]<class System>(System) {
        const compose<u32> op;
        for (const std::size_t n : sizes)
            for (const u64 distinct : {u64{1}, u64{300}, u64{1} << 31}) {
                const std::vector<u32> keys = random_below<u32>(n, distinct, 3),
                                       maps = op.maps(n, 4);
                std::map<u32, u32> groups;
                for (std::size_t i = 0; i < n; ++i)
                    if (const auto [at, is_new] = groups.emplace(keys[i], maps[i]); !is_new)
                        at->second = op(at->second, maps[i]);
                std::vector<u32> all_keys, all_folds;
                for (const auto& [key, fold] : groups) {
                    all_keys.push_back(key);
                    all_folds.push_back(fold);
                }
                for (const distributed::share& own : shares_of(n)) {
                    const allocation<System, u32> in(stretch(keys, own)),
                        values(stretch(maps, own));
                    allocation<System, u32> out(own.size()), folds(own.size());
                    out.resize(distributed::group_by<System>(ranks, in.begin(), in.size(),
                                                             values.begin(), out.begin(),
                                                             folds.begin(), op));
                    folds.resize(out.size());
                    EXPECT_TRUE(joins_to(ranks, to_vector(out), all_keys));
                    EXPECT_TRUE(joins_to(ranks, to_vector(folds), all_folds));
                }
            }
    });
}

TEST_F(calls, inner_join_gives_the_pairs_of_one_process) {
    struct shape {
        std::size_t n, m;
        u64 distinct;
    };
    on_own_system([this]<class System>(System) {
        for (const auto [n, m, distinct] :
             {shape{0, 9, 3}, {9, 0, 3}, {3, 2, 2}, {40, 3000, 2}, {20'000, 30'001, 25'000}}) {
            const std::vector<u32> a = random_below<u32>(n, distinct, 5),
                                   b = random_below<u32>(m, distinct, 6);
            std::multimap<u32, u32> rows;
            for (u32 j = 0; j < m; ++j)
                rows.emplace(b[j], j);
            std::vector<u32> left, right;
            for (u32 i = 0; i < n; ++i)
                for (auto [row, end] = rows.equal_range(a[i]); row != end; ++row) {
                    left.push_back(i);
                    right.push_back(row->second);
                }
            for (std::size_t k = 0; k < 3; ++k) {
                const allocation<System, u32> own_a(stretch(a, shares_of(n)[k])),
                    own_b(stretch(b, shares_of(m)[(k + 1) % 3]));
                const auto pairs = distributed::inner_join<System, u32>(
                    ranks, own_a.begin(), own_a.size(), own_b.begin(), own_b.size());
                EXPECT_TRUE(joins_to(ranks, to_vector(pairs.left), left));
                EXPECT_TRUE(joins_to(ranks, to_vector(pairs.right), right));
            }
        }
    });
}

TEST_F(calls, connected_components_join_paths_stars_and_random_graphs) {
    constexpr std::size_t n = 20'000;
    std::vector<u32> shuffled(n);
    std::iota(shuffled.begin(), shuffled.end(), 0);
    std::ranges::shuffle(shuffled, std::mt19937(1));
    const std::vector<u32> path(shuffled.begin() + 1, shuffled.end());
    const std::pair<std::vector<u32>, std::vector<u32>> graphs[] = {
        {{}, {}},
        {path, shuffled},
        {path, std::vector<u32>(n, n - 1)},
        {random_below<u32>(n / 2, n, 7), random_below<u32>(n / 2, n, 8)}};
    on_own_system([&, this]<class System>(System) {
        for (const auto& [from, to] : graphs) {
            std::vector<u32> labels(n);
            const std::size_t count =
                weft::connected_components<weft::cpu>(from.data(), to.data(), from.size(), labels);
            for (std::size_t k = 0; k < 3; ++k) {
                const distributed::share edges = shares_of(from.size())[(k + 2) % 3];
                const allocation<System, u32> a(stretch(from, edges)), b(stretch(to, edges));
                allocation<System, u32> found(shares_of(n)[k].size());
                EXPECT_EQ(distributed::connected_components<System>(ranks, a.begin(), b.begin(),
                                                                    a.size(), found),
                          count);
                EXPECT_TRUE(joins_to(ranks, to_vector(found), labels));
            }
        }
    });
}

TEST_F(calls, zipped_keys_group_field_by_field) {
    const std::vector<u32> high = random_below<u32>(30'000, 7, 9),
                           low = random_below<u32>(30'000, 50, 10);
    const auto group = [&](const distributed::share& own) {
        const std::vector<u32> a = stretch(high, own), b = stretch(low, own);
        const weft::zip_iterator rows(a.data(), b.data());
        std::vector<u32> x(a.size()), y(a.size()), sums(a.size());
        sums.resize(distributed::group_by<weft::cpu>(own.ranks(), rows, a.size(), b.data(),
                                                     weft::zip_iterator(x.data(), y.data()),
                                                     sums.data(), std::plus<>{}));
        const std::size_t few = own.has(0) ? 3 : 0;
        return std::pair(
            sums,
            to_vector(
                distributed::inner_join<weft::cpu>(own.ranks(), rows, few, rows, a.size()).right));
    };
    const auto expected = group(distributed::share(high.size())),
               found = group(shares_of(high.size())[0]);
    EXPECT_TRUE(joins_to(ranks, found.first, expected.first));
    EXPECT_TRUE(joins_to(ranks, found.second, expected.second));
}

using huge = on_ranks;

TEST_F(huge, a_message_may_have_more_bytes_than_an_int_counts) {
    constexpr std::size_t n = 600'000'000; // of which rank 0 sends half
    const weft::context<weft::cpu> in_one_bin(2);
    const auto scope = in_one_bin.make_current();
    allocation<weft::cpu, u64> keys(ranks.rank() == 0 ? n : 0);
    std::iota(keys.data(), keys.data() + keys.size(), 0);
    distributed::sort<weft::cpu>(ranks, keys);
    const distributed::share own(ranks, keys.size());
    EXPECT_EQ(own.total(), n);
    EXPECT_TRUE(ranks.rank() > 0 || ranks.bytes_sent() > u64{1} << 31);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < keys.size(); ++i)
        wrong += keys[i] != own.first() + i ? 1 : 0;
    EXPECT_EQ(wrong, 0u);
}

} // namespace
} // namespace test
