// permutation_iterator, strided_iterator, reverse_iterator and transform_output_iterator.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

namespace test::reordering_iterators_test {
namespace {

WEFT_SUITE(reordering);

struct tagged {
    u32 key;
    u16 tag;
};

struct tripled {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x * 3u;
    }
};

struct upper_half {
    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x >> 32;
    }
};

struct add_to_second {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD void operator()(Pair pair) const {
        std::get<1>(pair) += std::get<0>(pair);
    }
};

std::vector<i32> shuffled(std::size_t n) {
    std::vector<i32> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(n));
    return order;
}

/// Every second element, from the last to the first, in the order of a map.
template <class It, class Map>
auto tangled(It first, std::size_t n, Map map) {
    const auto end = weft::strided_iterator(first, 2) + static_cast<std::ptrdiff_t>(n);
    return weft::permutation_iterator(weft::reverse_iterator(end), map);
}

TYPED_TEST(reordering, fuses_into_each_primitive) {
    using par = weft::parallel<TypeParam>;
    for (const std::size_t n : {0u, 1u, 9u, 40'003u}) {
        const std::vector<i32> order = shuffled(n);
        const std::vector<u32> host = random_below<u32>(2 * n, 5, n);
        const weft::allocation<TypeParam, i32> map(order);
        weft::allocation<TypeParam, u32> source(host), target(host);
        const auto in = tangled(source.begin(), n, map.begin());
        const auto out = tangled(target.begin(), n, map.begin());

        std::vector<u32> seen(n), image = host;
        for (std::size_t i = 0; i < n; ++i)
            seen[i] = host[2 * (n - 1 - order[i])];
        const auto holds = [&](const std::vector<u32>& expected) {
            for (std::size_t i = 0; i < expected.size(); ++i)
                image[2 * (n - 1 - order[i])] = expected[i];
            return same(weft::to_vector(target), image);
        };

        std::vector<u32> expected(n);
        EXPECT_EQ(par::sum(in, n), std::reduce(seen.begin(), seen.end()));
        par::inclusive_scan(in, n, out, std::plus<>{});
        std::inclusive_scan(seen.begin(), seen.end(), expected.begin());
        EXPECT_TRUE(holds(expected));

        par::for_each(weft::zip_iterator(in, out), n, add_to_second{});
        std::ranges::transform(expected, seen, expected.begin(), std::plus<>{});
        EXPECT_TRUE(holds(expected));

        expected = serial::copy_if(expected, is_odd{});
        EXPECT_EQ(par::copy_if(out, n, out, is_odd{}), expected.size());
        EXPECT_TRUE(holds(expected));

        expected = seen;
        expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
        EXPECT_EQ(par::run_length_encode(in, n, out, weft::discard_iterator{}), expected.size());
        EXPECT_TRUE(holds(expected));

        par::transform(in, n, out, std::identity{});
        par::sort(out, n);
        std::ranges::sort(seen);
        EXPECT_TRUE(holds(seen));
    }
}

TYPED_TEST(reordering, takes_zips_members_and_computed_elements) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, tagged> rows{{0, 0}, {1, 1}, {2, 2}, {3, 3}};
    const weft::allocation<TypeParam, u8> map{2, 0, 3};
    weft::allocation<TypeParam, i64> wide(3);
    const weft::zip_iterator in(weft::strided_iterator(weft::counting_iterator(5), -7),
                                weft::reverse_iterator(weft::counting_iterator(100u)));
    const weft::member_iterator tags(weft::permutation_iterator(rows.begin(), map.begin()),
                                     &tagged::tag);
    par::transform(weft::permutation_iterator(in, map.begin()), 3,
                   weft::reverse_iterator(weft::zip_iterator(wide.begin(), tags) + 3),
                   std::identity{});
    EXPECT_EQ(weft::to_vector(wide), (std::vector<i64>{-16, 5, -9}));
    EXPECT_EQ(rows.get(2).tag, 96);
    EXPECT_EQ(rows.get(0).tag, 99);
    EXPECT_EQ(rows.get(3).tag, 97);
    EXPECT_EQ(rows.get(3).key, 3u);
}

TYPED_TEST(reordering, transforms_results_before_they_are_narrowed) {
    using par = weft::parallel<TypeParam>;
    constexpr std::size_t n = 1001;
    const weft::constant_iterator step(u64{1} << 31);
    weft::allocation<TypeParam, u32> halves(n), triples(n);
    const weft::transform_output_iterator upper(halves.begin(), upper_half{});
    const weft::transform_output_iterator triple(triples.begin(), tripled{});

    par::inclusive_scan(step, n, upper, std::plus<>{});
    std::vector<u32> expected(n);
    for (u32 i = 0; i < n; ++i)
        expected[i] = (i + 1) / 2;
    EXPECT_TRUE(same(weft::to_vector(halves), expected));

    EXPECT_EQ(par::run_length_encode(halves.begin(), n, weft::discard_iterator{}, triple), 501u);
    EXPECT_EQ(triples.get(1), 6u);

    par::transform(halves.begin(), n, triples.begin(), std::identity{});
    EXPECT_EQ(par::copy_if(triples.begin(), n, triple, is_odd{}), 500u);
    EXPECT_EQ(triples.get(499), 3 * 499u);

    par::fill(weft::zip_iterator(upper, triple), n, std::tuple(u64{5} << 32, 2u));
    EXPECT_EQ(par::sum(halves.begin(), n), 5 * n);
    par::sum(triples.begin(), n, weft::transform_output_iterator(halves.begin(), tripled{}));
    EXPECT_EQ(halves.get(0), 18 * n);
}

TYPED_TEST(reordering, nests_transformed_outputs_and_folds_in_the_type_that_they_store) {
    weft::allocation<TypeParam, u64> sums(300);
    const weft::transform_output_iterator inner(sums.begin(), tripled{});
    const weft::transform_output_iterator out(inner, std::negate<>{});
    weft::parallel<TypeParam>::inclusive_scan(weft::constant_iterator(u8{1}), 300, out,
                                              std::plus<>{});
    EXPECT_EQ(sums.get(299), u64{0} - 900);
}

static_assert(!weft::output_on<std::vector<bool>::reverse_iterator, weft::cpu>);

template <class In, class Out>
struct copy_in_groups {
    In in;
    Out out;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        const auto items = weft::cooperative::load_striped<2>(group, in, 0u, 100u);
        weft::cooperative::store_striped(group, items, out, 0u, 100u);
        weft::if_(group.thread() == 0u,
                  [&] { weft::store(out, group.thread() + 100u, weft::load(in, 1)); });
    }
};

TYPED_TEST(reordering, works_in_functors_and_groups) {
    const std::vector<i32> order = shuffled(100);
    const std::vector<u32> host = random_bits<u32>(200, 1);
    const weft::allocation<TypeParam, i32> map(order);
    const weft::allocation<TypeParam, u32> source(host);
    fenced<TypeParam, u32> target(101);
    auto in = tangled(source.begin(), 100, map.begin());
    weft::transform_output_iterator out(weft::reverse_iterator(target.end()), tripled{});
    weft::for_each_group<TypeParam, 64>(1, copy_in_groups<decltype(in), decltype(out)>{in, out});

    std::vector<u32> expected(101);
    for (std::size_t i = 0; i < 100; ++i)
        expected[100 - i] = 3 * host[2 * (99 - static_cast<std::size_t>(order[i]))];
    expected[0] = expected[99];
    EXPECT_TRUE(target.holds(expected));
}

TYPED_TEST(reordering, knows_its_room_and_what_it_overlaps) {
    weft::allocation<TypeParam, u32> data(12, 1), other(12, 2);
    const auto a = data.begin(), b = other.begin();
    // The checks come before any kernel, and are the same for each primitive.
    const auto check = [](auto in, std::size_t n, auto out) {
        return [=] { weft::detail::require_one_to_one<TypeParam>("call", in, n, out); };
    };
    const auto refuses = [&](const char* cause, auto in, std::size_t n, auto out) {
        return throws<weft::invalid_argument>(cause, check(in, n, out));
    };
    using weft::permutation_iterator, weft::reverse_iterator, weft::strided_iterator;

    EXPECT_NO_THROW(check(strided_iterator(a + 1, 5), 3, reverse_iterator(b + 3))());
    EXPECT_TRUE(refuses("room for 3", strided_iterator(a + 1, 5), 4, b));
    EXPECT_TRUE(refuses("room for 2", strided_iterator(a + 9, -5), 3, b));
    EXPECT_TRUE(refuses("room for 3", a, 4, reverse_iterator(b + 3)));
    EXPECT_TRUE(refuses("room for 2", permutation_iterator(a, a + 10), 3, b));
    EXPECT_TRUE(refuses("room for 2", a, 3, weft::transform_output_iterator(b + 10, tripled{})));

    EXPECT_NO_THROW(check(strided_iterator(a, 2), 6, strided_iterator(a + 1, 2))());
    EXPECT_NO_THROW(check(strided_iterator(a, 3), 4, strided_iterator(a, 3))());
    EXPECT_NO_THROW(check(a, 6, reverse_iterator(a + 12))());
    EXPECT_NO_THROW(check(strided_iterator(a, 0), 12, b)());
    EXPECT_TRUE(refuses("overlap", a, 7, reverse_iterator(a + 12)));
    EXPECT_TRUE(refuses("overlap", strided_iterator(a, 2), 3, strided_iterator(a + 1, 3)));
    EXPECT_TRUE(refuses("overlap", strided_iterator(a, 2), 6, a));
    EXPECT_TRUE(refuses("overlap", b, 2, strided_iterator(a, 0)));
    EXPECT_TRUE(refuses("overlap", permutation_iterator(a, b), 12, a));
    EXPECT_TRUE(refuses("overlap", b, 12, permutation_iterator(a, a)));
    EXPECT_TRUE(refuses("overlap", a, 11, weft::transform_output_iterator(a + 1, tripled{})));
}

TYPED_TEST(reordering, sorts_zipped_values_by_key) {
    using par = weft::parallel<TypeParam>;
    for (const std::size_t n : {0u, 1u, 1000u, 140'001u}) {
        const std::vector<u32> host = random_below<u32>(n, 300, n);
        const std::vector<u8> bytes = random_bits<u8>(n, 1);
        const std::vector<u32> words = random_bits<u32>(n, 2);
        weft::allocation<TypeParam, u32> keys(host), second(words);
        fenced<TypeParam, u8> first(bytes);
        const weft::result<TypeParam> count(n - n / 3);
        const weft::zip_iterator values(first.begin(), second.begin());

        std::vector<u32> order(n);
        std::iota(order.begin(), order.end(), 0);
        const auto holds = [&] {
            const auto in_order = [&]<class T>(const std::vector<T>& column) {
                const weft::permutation_iterator moved(column.begin(), order.begin());
                return std::vector<T>(moved, moved + static_cast<std::ptrdiff_t>(n));
            };
            return same(weft::to_vector(keys), in_order(host)) && first.holds(in_order(bytes)) &&
                   same(weft::to_vector(second), in_order(words));
        };

        par::sort_by_key(keys.begin(), weft::size_on<TypeParam>(n, count), values, 4);
        std::stable_sort(order.begin(), order.end() - static_cast<std::ptrdiff_t>(n / 3),
                         [&](u32 a, u32 b) { return host[a] % 16 < host[b] % 16; });
        EXPECT_TRUE(holds());

        par::sort_by_key(keys, values);
        std::ranges::stable_sort(order, [&](u32 a, u32 b) { return host[a] < host[b]; });
        EXPECT_TRUE(holds());
    }
    weft::allocation<TypeParam, u32> keys(10, 0);
    weft::allocation<TypeParam, u8> bytes(10);
    const auto sort_with = [&](auto first) {
        return [=, &keys] { par::sort_by_key(keys, weft::zip_iterator(first, keys.begin())); };
    };
    EXPECT_TRUE(throws<weft::invalid_argument>("overlap", sort_with(bytes.begin())));
    EXPECT_TRUE(throws<weft::invalid_argument>("room for 9", sort_with(bytes.begin() + 1)));
}

} // namespace
} // namespace test::reordering_iterators_test
