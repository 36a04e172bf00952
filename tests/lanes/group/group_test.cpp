// The threads of a group: their numbers, shared memory, barriers, ballots and shuffles.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <functional>
#include <tuple>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(groups);

/// Each group reverses its stretch of `data`, `rounds` times, through two arrays of odd sizes.
template <class System>
struct reverses_tiles {
    weft::pointer<System, u32> data;
    u32 rounds;

    template <class Group, class Bytes, class Pairs>
    WEFT_HD void operator()(Group group, Bytes bytes, Pairs pairs) const {
        const auto t = group.thread(), i = group.index() * group.size() + t;
        auto x = weft::load(data, i);
        weft::lane<u32, Group> round = 0u;
        weft::while_([&] { return round++ < rounds; },
                     [&] {
                         weft::store(bytes, t, x);
                         weft::store(pairs, t, weft::tuple_of(x >> 8, x >> 20));
                         group.barrier();
                         const auto other = group.size() - 1 - t;
                         const auto [middle, top] = weft::load(pairs, other);
                         x = weft::load(bytes, other) | weft::cast<u32>(middle) << 8 |
                             weft::cast<u32>(top) << 20;
                         group.barrier();
                     });
        weft::store(data, i, x + group.count());
    }
};

TYPED_TEST(groups, pass_values_through_shared_memory) {
    constexpr std::ptrdiff_t size = 192;
    for (const u32 count : {0u, 1u, 37u}) {
        std::vector<u32> expected = random_bits<u32>(count * size, count);
        weft::allocation<TypeParam, u32> data(expected);
        weft::for_each_group<TypeParam, size>(count, reverses_tiles<TypeParam>{data, 3},
                                              weft::shared<u8>{size + 1},
                                              weft::shared<std::tuple<u16, double>>{size});
        for (auto tile = expected.begin(); tile != expected.end(); tile += size)
            std::reverse(tile, tile + size);
        for (u32& x : expected)
            x += count;
        EXPECT_TRUE(same(weft::to_vector(data), expected));
    }
}

template <class System>
struct asks_its_subgroup {
    weft::pointer<System, u64> out;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        const auto t = group.thread();
        const auto [narrow, wide, flag] = group.shuffle(
            weft::tuple_of(weft::cast<i8>(t), weft::cast<u64>(t) << 40, t % 2u == 1u), t * 3u + 1u);
        weft::store(out, 5u * t, group.subgroup_size());
        weft::store(out, 5u * t + 1u, group.subgroup() * 100u + group.lane());
        weft::store(out, 5u * t + 2u, group.ballot(t % 3u == 0u));
        weft::store(out, 5u * t + 3u, wide + narrow);
        weft::store(out, 5u * t + 4u, flag);
    }
};

TYPED_TEST(groups, ballot_and_shuffle_within_subgroups) {
    weft::allocation<TypeParam, u64> out(std::size_t{5} * 256);
    weft::for_each_group<TypeParam, 256>(1, asks_its_subgroup<TypeParam>{out});
    const std::vector<u64> found = weft::to_vector(out);
    const u64 width = found[0];
    ASSERT_TRUE(width >= 1 && width <= 32 && std::has_single_bit(width));
    std::vector<u64> expected;
    for (u64 t = 0; t < 256; ++t) {
        const u64 first = t - t % width, source = first + (t * 3 + 1) % width;
        u64 thirds = 0;
        for (u64 k = 0; k < width; ++k)
            thirds |= u64{(first + k) % 3 == 0} << k;
        expected.insert(expected.end(), {width, t / width * 100 + t % width, thirds,
                                         (source << 40) + static_cast<i8>(source), source % 2});
    }
    EXPECT_TRUE(same(found, expected));
}

template <class System>
struct meets_in_shared_memory {
    weft::pointer<System, double> out;
    weft::pointer<System, u32> arrivals;

    template <class Group, class Small, class Wide, class Real>
    WEFT_HD void operator()(Group group, Small small, Wide wide, Real real) const {
        const auto t = group.thread();
        weft::if_(t < small.size(), [&] { weft::store(small, t, 0); });
        weft::if_(t == 0u, [&] {
            weft::atomic_store(wide, 0, 0u);
            weft::store(real, 0, 0.25F);
        });
        group.barrier();
        weft::atomic_add(arrivals, 0, 1u); // once for each thread, though all is plain
        weft::atomic_add(small, 0, 1);
        weft::atomic_min(small, 1, -weft::cast<i32>(t));
        weft::atomic_or(small, 2, 1 << t % 20u);
        weft::if_(weft::atomic_compare_exchange(small, 3, 0, 9) == 0,
                  [&] { weft::atomic_add(small, 4, 1); });
        weft::atomic_add(wide, 0, weft::cast<u64>(t) << 33);
        weft::atomic_add(real, 0, 0.5F);
        group.barrier();
        weft::if_(t < 5u, [&] { weft::store(out, t, weft::atomic_load(small, t)); });
        weft::if_(t == 5u, [&] {
            weft::store(out, 5, weft::load(wide, 0));
            weft::store(out, 6, weft::load(real, 0));
        });
    }
};

TYPED_TEST(groups, have_atomics_on_shared_memory) {
    weft::allocation<TypeParam, double> out(7);
    weft::allocation<TypeParam, u32> arrivals{0};
    weft::for_each_group<TypeParam, 128>(1, meets_in_shared_memory<TypeParam>{out, arrivals},
                                         weft::shared<i32>{5}, weft::shared<u64>{1},
                                         weft::shared<float>{1});
    EXPECT_EQ(weft::to_vector(out),
              (std::vector<double>{128, -127, 0xfffff, 9, 1, 127 * 64 * 0x1p33, 64.25}));
    EXPECT_EQ(weft::to_vector(arrivals)[0], 128u);
}

/// Some threads pass more barriers than others, in one of three ways. A fourth is allowed.
struct parts_at_a_barrier {
    int way;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        auto left = group.thread() / 32u;
        if (way == 0) weft::if_(left == 0u, [&] { group.barrier(); });
        if (way == 1) weft::while_([&] { return left-- > 0u; }, [&] { group.barrier(); });
        if (way == 2) {
            weft::lane<u32, Group> rounds = 1u; // equal in all threads at first
            weft::while_([&] { return rounds-- > 0u; },
                         [&] {
                             group.barrier();
                             weft::if_(left > 0u, [&] { rounds = left--; });
                         });
        }
        if (way == 3) weft::if_(group.index() == 1u, [&] { group.barrier(); });
    }
};

TYPED_TEST(groups, that_disagree_on_a_barrier_are_an_error) {
    const auto run = [](int way) {
        weft::for_each_group<TypeParam, 64>(3, parts_at_a_barrier{way});
        weft::parallel<TypeParam>::synchronize();
    };
    for (const int way : {0, 1, 2})
        EXPECT_TRUE(throws<weft::error>("disagree on reaching a barrier", [&] { run(way); }))
            << way;
    EXPECT_NO_THROW(run(3));
}

template <class System>
struct fills_shared_memory {
    weft::pointer<System, u32> out;

    template <class Group, class Words>
    WEFT_HD void operator()(Group group, Words words) const {
        const auto t = group.thread();
        weft::store(words, words.size() - 1 - t, t);
        group.barrier();
        const auto total = weft::cooperative::reduce(
            group, weft::load(words, words.size() - 64 + t), std::plus<>{});
        weft::if_(t == 0u, [&] { weft::store(out, group.index(), total); });
    }
};

TYPED_TEST(groups, get_all_the_shared_memory_of_their_limit_and_no_more) {
    weft::allocation<TypeParam, u32> out(2);
    const auto run = [&](std::size_t groups, std::size_t words) {
        weft::for_each_group<TypeParam, 64>(groups, fills_shared_memory<TypeParam>{out},
                                            weft::shared<u32>{words});
    };
    const std::size_t most = weft::limits_of_groups<TypeParam>().shared_bytes / 4;
    run(2, most);
    EXPECT_EQ(weft::to_vector(out), (std::vector<u32>{2016, 2016}));
    for (const std::size_t words : {most + 1, SIZE_MAX / 4 + 65})
        EXPECT_TRUE(
            throws<weft::invalid_argument>("bytes of shared memory", [&] { run(2, words); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("groups are more than",
                                               [&] { run(std::size_t{1} << 32, 64); }));
}

/// The first thread counts a cell down, and all follow it by loads at a plain index.
template <class System>
struct follows_a_countdown {
    weft::pointer<System, u32> cell, rounds;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        const auto meet = [&] {
            weft::fence();
            group.barrier();
            weft::fence();
        };
        weft::lane<u32, Group> seen = 0u;
        weft::while_([&] { return weft::load(cell, 0) > 0u; },
                     [&] {
                         meet();
                         weft::if_(group.thread() == 0u, [&] { weft::atomic_add(cell, 0, ~0u); });
                         ++seen;
                         meet();
                     });
        weft::store(rounds, group.thread(), seen);
    }
};

TYPED_TEST(groups, pass_values_through_a_pointer) {
    weft::allocation<TypeParam, u32> cell{5}, rounds(64);
    weft::for_each_group<TypeParam, 64>(1, follows_a_countdown<TypeParam>{cell, rounds});
    EXPECT_EQ(weft::to_vector(rounds), std::vector<u32>(64, 5));
}

template <class System>
struct keeps_a_plain_variable {
    weft::pointer<System, u32> out;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        unsigned odd = 0;
        weft::if_(group.thread() % 2u == 1u, [&] { odd = 1; });
        group.barrier();
        weft::store(out, group.thread(), odd);
    }
};

TYPED_TEST(groups, with_a_plain_variable_are_right_or_an_error) {
    weft::allocation<TypeParam, u32> out(64);
    const auto run = [&] {
        weft::for_each_group<TypeParam, 64>(1, keeps_a_plain_variable<TypeParam>{out});
    };
    if constexpr (std::same_as<TypeParam, weft::vulkan>) {
        EXPECT_TRUE(throws<weft::invalid_argument>("plain variable", run));
    } else {
        run();
        const std::vector<u32> found = weft::to_vector(out);
        for (u32 t = 0; t < 64; ++t)
            ASSERT_EQ(found[t], t % 2);
    }
}

} // namespace
} // namespace test
