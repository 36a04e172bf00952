// The cooperative calls, on tiles that are empty, partial and whole.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <vector>

namespace test {
namespace {

namespace cooperative = weft::cooperative;

WEFT_SUITE(cooperative_calls);

constexpr unsigned group_threads = 192, thread_items = 3, group_tile = group_threads * thread_items;

/// Group `g` has the first `counts[g]` elements of tile `g`.
const std::vector<u32> tile_counts{0,  1,  2,  3,   4,   23,  24,  25,
                                   95, 96, 97, 191, 192, 193, 575, group_tile};

/// The elements from `first` up to `last`.
template <class U>
struct stretch_of {
    U first, last;
};

/// It joins only neighbours, in order.
struct joins_neighbours {
    template <class U>
    WEFT_HD stretch_of<U> operator()(const stretch_of<U>& a, const stretch_of<U>& b) const {
        weft::check(a.last == b.first && b.first < b.last, "the operator saw padding");
        return {a.first, b.last};
    }
};

template <class System>
struct scans_tiles {
    weft::pointer<System, const u32> counts;
    weft::pointer<System, stretch_of<u32>> data, before, totals;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        const auto count = weft::load(counts, group.index()), first = group.index() * group_tile;
        auto through =
            cooperative::load_blocked<thread_items>(group, data.begin(), first, count, staging);
        auto earlier = through;
        cooperative::inclusive_scan(group, through, joins_neighbours{}, count);
        const stretch_of<weft::lane<u32, Group>> init{0u, first + 1u};
        const auto total =
            cooperative::exclusive_scan(group, earlier, init, joins_neighbours{}, count);
        cooperative::store_blocked(group, through, data.begin(), first, count, staging);
        cooperative::store_blocked(group, earlier, before.begin(), first, count, staging);
        weft::if_(group.thread() == 77u, [&] { weft::store(totals, group.index(), total); });
    }
};

TYPED_TEST(cooperative_calls, scan_structs_in_order_and_never_see_padding) {
    using stretch = stretch_of<u32>;
    std::vector<stretch> input(tile_counts.size() * group_tile), totals;
    for (u32 i = 0; i < input.size(); ++i)
        input[i] = {i + 1, i + 2};
    std::vector<stretch> through = input, before = input;
    for (u32 first = 0; const u32 count : tile_counts) {
        for (u32 i = first; i < first + count; ++i) {
            through[i] = {first + 1, i + 2};
            before[i] = {0, i + 1};
        }
        totals.push_back({0, first + count + 1});
        first += group_tile;
    }

    const weft::allocation<TypeParam, u32> counts(tile_counts);
    weft::allocation<TypeParam, stretch> data(input), earlier(input), found(totals.size());
    weft::for_each_group<TypeParam, group_threads>(
        counts.size(), scans_tiles<TypeParam>{counts, data, earlier, found},
        weft::shared<stretch>{group_tile});
    EXPECT_TRUE(same(weft::to_vector(data), through));
    EXPECT_TRUE(same(weft::to_vector(earlier), before));
    EXPECT_TRUE(same(weft::to_vector(found), totals));
}

/// Sums any iterator, in a loop whose end all threads learn from a reduction.
template <class System, class In>
struct sums_and_ranks {
    In first;
    u32 n;
    weft::pointer<System, u64> out;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        weft::lane<u64, Group> own = 0u, halvings = 0u;
        cooperative::for_each<2>(group, first, 5u, n, [&](const auto& x) { own += x; });
        auto total = cooperative::reduce(group, own, std::plus<>{});
        weft::while_([&] { return total >> halvings > 0u; },
                     [&] {
                         group.barrier();
                         ++halvings;
                     });
        weft::lane<u8, Group> rank = 1u;
        cooperative::exclusive_scan(group, rank, 2, std::plus<u8>{});
        weft::store(out, group.thread(), total << 16 | halvings << 8 | rank);
    }
};

struct tripled {
    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return 3u * x;
    }
};

TYPED_TEST(cooperative_calls, reduce_any_iterator_in_the_largest_group) {
    const weft::transform_iterator triples(weft::counting_iterator(0u), tripled{});
    weft::allocation<TypeParam, u64> out(1024);
    for (const u64 n : {0u, 2047u, 100'003u}) {
        weft::for_each_group<TypeParam, 1024>(
            1, sums_and_ranks<TypeParam, decltype(triples)>{triples, static_cast<u32>(n), out});
        const u64 total = 3 * n * (n + 9) / 2;
        std::vector<u64> expected(out.size());
        for (u64 t = 0; t < expected.size(); ++t)
            expected[t] =
                total << 16 | static_cast<u64>(std::bit_width(total)) << 8 | (t + 2) % 256;
        EXPECT_TRUE(same(weft::to_vector(out), expected)) << n;
    }
}

/// A key is a number's high half, so the low half shows the order of ties.
struct by_high_half {
    template <class U>
    WEFT_HD auto operator()(const U& a, const U& b) const {
        return a >> 16 < b >> 16;
    }
};

/// Sorts each tile, or merges its two sorted parts.
template <class System>
struct orders_tiles {
    weft::pointer<System, const u32> counts;
    weft::pointer<System, u32> data;
    bool merges;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        const auto count = weft::load(counts, group.index()), first = group.index() * group_tile;
        auto items =
            cooperative::load_blocked<thread_items>(group, data.begin(), first, count, staging);
        if (merges)
            items = cooperative::merge<thread_items>(group, staging, count / 3u, count - count / 3u,
                                                     by_high_half{});
        else
            cooperative::sort(group, items, staging, by_high_half{}, count);
        cooperative::store_blocked(group, items, data.begin(), first, count, staging);
    }
};

TYPED_TEST(cooperative_calls, sort_and_merge_stably) {
    const weft::allocation<TypeParam, u32> counts(tile_counts);
    for (const bool merges : {false, true})
        for (const u32 keys : {1u, 7u, 60'000u}) {
            std::vector<u32> input = random_below<u32>(counts.size() * group_tile, keys, keys);
            for (u32 i = 0; i < input.size(); ++i)
                input[i] = input[i] << 16 | i;
            std::vector<u32> expected = input;
            for (std::ptrdiff_t first = 0; const u32 count : tile_counts) {
                const auto tile = input.begin() + first, sorted = expected.begin() + first;
                std::sort(sorted, sorted + count);
                if (merges) std::sort(tile, tile + count / 3);
                if (merges) std::sort(tile + count / 3, tile + count);
                first += group_tile;
            }
            weft::allocation<TypeParam, u32> data(input);
            weft::for_each_group<TypeParam, group_threads>(
                counts.size(), orders_tiles<TypeParam>{counts, data, merges},
                weft::shared<u32>{group_tile});
            EXPECT_TRUE(same(weft::to_vector(data), expected)) << merges << ", " << keys << " keys";
        }

    weft::allocation<TypeParam, u32> data(group_tile);
    EXPECT_TRUE(throws<weft::error>("room for all items", [&] {
        weft::for_each_group<TypeParam, group_threads>(
            1, orders_tiles<TypeParam>{counts, data, false}, weft::shared<u32>{group_tile - 1});
        weft::parallel<TypeParam>::synchronize();
    }));
}

} // namespace
} // namespace test
