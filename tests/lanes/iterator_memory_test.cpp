// weft::load and weft::store through iterators.
#include "support/conformance.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(iterator_memory);

struct plain_row {
    int key;
    short tag;

    bool operator==(const plain_row&) const = default;
};

template <class F>
struct low_and_high {
    F low, high;
};

template <class System>
struct plus_first {
    weft::pointer<System, const int> table;

    template <class U>
    WEFT_HD auto operator()(U x) const {
        return x + weft::load(table, 0);
    }
};

/// For each odd `i`, moves `in[i - 50]` to `out[i]`. `plain[0]` becomes `in[3]`.
template <class In, class Out>
struct move_odd_rows {
    using is_lanewise = void;
    In in;
    Out out, plain;

    template <class U>
    WEFT_HD void operator()(U i) const {
        weft::if_(i % 2 == 1, [&] { weft::store(out, i, weft::load(in, i - 50)); });
        weft::if_(i == 7, [&] { weft::store(plain, 0, weft::load(in, 3)); });
    }
};

TYPED_TEST(iterator_memory, reaches_every_kind_of_iterator_in_the_active_lanes) {
    using System = TypeParam;
    constexpr int n = 101;
    std::vector<int> numbers(n);
    std::iota(numbers.begin(), numbers.end(), 1000);
    std::vector<plain_row> rows;
    rows.reserve(n);
    for (const int x : numbers)
        rows.push_back({x, static_cast<short>(-x)});
    const weft::allocation<System, int> table(numbers);
    const weft::allocation<System, plain_row> structs(rows);
    const auto in =
        weft::zip_iterator(
            table.begin(), weft::constant_iterator(low_and_high<float>{1, 2}),
            weft::transform_iterator(weft::counting_iterator(0), plus_first<System>{table.view()}),
            weft::member_iterator(structs.begin(), &plain_row::tag), weft::counting_iterator(0u)) +
        50;
    const auto check = [&](auto count) {
        weft::allocation<System, int> a(n + 1, 0), c(n + 1, 0);
        weft::allocation<System, low_and_high<float>> b(n + 1, {0, 0});
        weft::allocation<System, plain_row> d(n + 1, {7, 0});
        const weft::zip_iterator out(a.begin(), b.begin(), c.begin(),
                                     weft::member_iterator(d.begin(), &plain_row::tag),
                                     weft::discard_iterator<>());
        using functor = move_odd_rows<std::decay_t<decltype(in)>, std::decay_t<decltype(out)>>;
        weft::parallel<System>::for_each(count, functor{in, out, out + n});

        std::vector<int> expected(n + 1, 0);
        for (std::size_t i = 1; i < n; i += 2)
            expected[i] = numbers[i];
        expected[n] = numbers[53];
        EXPECT_EQ(weft::to_vector(a), expected);
        EXPECT_EQ(weft::to_vector(c), expected);
        const auto pairs = weft::to_vector(b);
        const auto tagged = weft::to_vector(d);
        for (std::size_t i = 0; i <= n; ++i) {
            EXPECT_EQ(pairs[i].high, expected[i] != 0 ? 2 : 0);
            EXPECT_EQ(tagged[i], (plain_row{7, static_cast<short>(-expected[i])}));
        }
    };
    check(n);
    check(std::int64_t{n});
}

/// Group `g` adds up `g / 4` elements from `g % 4` on.
template <class System, class T>
struct sum_stretch {
    weft::memory_iterator<System, const T> in;
    weft::pointer<System, int> sums;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        weft::cooperative::for_each<2>(group, in, group.index() % 4u, group.index() / 4u,
                                       [&](auto x) { weft::atomic_add(sums, group.index(), +x); });
    }
};

TYPED_TEST(iterator_memory, groups_visit_narrow_elements_at_any_address) {
    const auto check = [](auto zero) {
        using narrow = decltype(zero);
        constexpr int groups = 4 * 530;
        std::vector<narrow> host;
        host.reserve(540);
        for (int i = 0; i < 540; ++i)
            host.push_back(static_cast<narrow>(i * 12'345));
        const weft::allocation<TypeParam, narrow> in(host);
        for (const int skew : {0, 1, 3}) {
            weft::allocation<TypeParam, int> sums(groups, 0);
            weft::for_each_group<TypeParam, 64>(
                groups, sum_stretch<TypeParam, narrow>{in.begin() + skew, sums});
            std::vector<int> expected;
            expected.reserve(groups);
            for (int g = 0; g < groups; ++g) {
                const auto first = host.begin() + skew + g % 4;
                expected.push_back(std::accumulate(first, first + g / 4, 0));
            }
            EXPECT_EQ(weft::to_vector(sums), expected);
        }
    };
    check(std::uint8_t{});
    check(std::int16_t{});
}

#if WEFT_HAS_CUDA || !WEFT_HAS_VULKAN
WEFT_HD inline bool operator<(const plain_row& a, const plain_row& b) {
    return a.key < b.key;
}

template <class System>
struct sort_plain_rows {
    weft::memory_iterator<System, plain_row> rows;
    unsigned count;

    template <class Group, class Staging>
    WEFT_HD void operator()(Group group, Staging staging) const {
        auto items = weft::cooperative::load_blocked<3>(group, rows, 0u, count, staging);
        const plain_row least = weft::cooperative::reduce(
            group, items, [](const plain_row& a, const plain_row& b) { return b < a ? b : a; },
            count);
        weft::cooperative::sort(group, items, staging, std::less<>{}, count);
        weft::cooperative::store_blocked(group, items, rows, 0u, count, staging);
        if (group.thread() == 0) group.write(rows, count, least);
    }
};

TYPED_TEST(iterator_memory, groups_of_scalars_take_plain_structs) {
    std::vector<plain_row> rows;
    for (short i = 0; i <= 150; ++i)
        rows.push_back({(i * 37 + 5) % 11, i});
    weft::allocation<TypeParam, plain_row> sorted(rows);
    weft::for_each_group<TypeParam, 64>(1, sort_plain_rows<TypeParam>{sorted.begin(), 150},
                                        weft::shared<plain_row>{192});
    std::stable_sort(rows.begin(), rows.end() - 1);
    rows.back() = rows.front();
    EXPECT_EQ(weft::to_vector(sorted), rows);
}
#endif

} // namespace
} // namespace test
