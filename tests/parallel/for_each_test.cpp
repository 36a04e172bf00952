#include "support/conformance.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <type_traits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(for_each);
WEFT_SUITE(transform);

struct triple_in_place {
    using is_lanewise = void;

    template <class U>
    WEFT_HD void operator()(U& x) const {
        x *= 3u;
    }
};

/// Counts the visits to each index from `first` on, and demands the index's type.
template <class System, class Index>
struct visit {
    using is_lanewise = void;
    weft::pointer<System, u32> visits;
    Index first;

    template <class U>
    WEFT_HD void operator()(U i) const {
        static_assert(std::is_same_v<U, weft::lane<Index, U>>);
        weft::atomic_add(visits, i - first, 1);
    }
};

struct order_pair {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD void operator()(Pair pair) const {
        auto& [a, b] = pair;
        weft::if_(b < a, [&a = a, &b = b] {
            const auto larger = a;
            a = b;
            b = larger;
        });
    }
};

/// Stores to the element that it was given, behind the back of `for_each`.
template <class System>
struct store_over_self {
    using is_lanewise = void;
    weft::pointer<System, u32> elements;

    template <class U>
    WEFT_HD void operator()(U& own_index) const {
        weft::store(elements, own_index, 9);
    }
};

struct scale {
    using is_lanewise = void;
    int factor;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return x * factor;
    }
};

template <class System, class T>
void expect_tripled(std::size_t n) {
    std::vector<T> values = random_bits<T>(n, n);
    fenced<System, T> data(values);
    weft::parallel<System>::for_each(data.begin(), data.end(), triple_in_place{});
    weft::parallel<System>::for_each(data.view(), triple_in_place{});
    for (T& value : values)
        value *= 9u;
    EXPECT_TRUE(data.holds(values));
}

TYPED_TEST(for_each, writes_changed_elements_back) {
    for (const std::size_t n : edge_sizes()) {
        expect_tripled<TypeParam, u8>(n);
        expect_tripled<TypeParam, u16>(n);
        expect_tripled<TypeParam, u32>(n);
        expect_tripled<TypeParam, u64>(n);
    }
}

TYPED_TEST(for_each, leaves_unchanged_elements_alone) {
    weft::allocation<TypeParam, u32> values(100);
    weft::parallel<TypeParam>::transform(weft::counting_iterator(0u), 100, values.begin(),
                                         std::identity{});
    weft::parallel<TypeParam>::for_each(values, store_over_self<TypeParam>{values});
    EXPECT_EQ(weft::to_vector(values), std::vector<u32>(100, 9));
}

TYPED_TEST(for_each, writes_through_a_zip) {
    std::vector<i32> a = random_bits<i32>(1001, 1), b = random_bits<i32>(1001, 2);
    fenced<TypeParam, i32> low(a), high(b);
    weft::parallel<TypeParam>::for_each(weft::zip_iterator(low.begin(), high.begin()),
                                        weft::zip_iterator(low.end(), high.end()), order_pair{});
    for (std::size_t i = 0; i < a.size(); ++i)
        if (b[i] < a[i]) std::swap(a[i], b[i]);
    EXPECT_TRUE(low.holds(a));
    EXPECT_TRUE(high.holds(b));
}

template <class System, class Index>
void expect_one_visit_each(Index first, Index last) {
    const auto n = static_cast<std::size_t>(last - first);
    fenced<System, u32> visits(std::vector<u32>(n, 0));
    weft::parallel<System>::for_each(weft::index_range{first, last},
                                     visit<System, Index>{visits.view(), first});
    EXPECT_TRUE(visits.holds(std::vector<u32>(n, 1)));
}

TYPED_TEST(for_each, visits_each_index_of_a_range_once) {
    expect_one_visit_each<TypeParam, i8>(-128, 127);
    expect_one_visit_each<TypeParam, i32>(-5, 100'000);
    expect_one_visit_each<TypeParam, i32>(7, 7);
    expect_one_visit_each<TypeParam, u32>(0xffffff00, 0xffffffff);
    expect_one_visit_each<TypeParam, u64>(0xffffff03, 0x100000100);
}

TYPED_TEST(for_each, visits_each_index_once_under_any_launch_shape) {
    for (const weft::launch shape : {weft::launch{}, {1, 1}, {3, 33}, {0, 1024}, {70'000, 0}}) {
        weft::allocation<TypeParam, u32> visits(10'007, 0);
        weft::parallel<TypeParam>::for_each(10'007, visit<TypeParam, int>{visits, 0}, shape);
        EXPECT_EQ(weft::to_vector(visits), std::vector<u32>(10'007, 1));
    }
}

TYPED_TEST(for_each, refuses_a_range_that_runs_backwards) {
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "from 0 to -1", [] { weft::parallel<TypeParam>::for_each(-1, visit<TypeParam, int>{}); }));
}

template <class System, class In, class Out>
void expect_scaled(std::size_t n, std::size_t margin = 33) {
    const std::vector<In> values = random_below<In>(n, 100, n);
    std::vector<Out> expected(n);
    std::transform(values.begin(), values.end(), expected.begin(), scale{-3});
    fenced<System, In> in(values, margin);
    fenced<System, Out> out(n, margin);
    weft::parallel<System>::transform(in.begin(), n, out.begin(), scale{-3});
    EXPECT_TRUE(out.holds(expected));
}

TYPED_TEST(transform, converts_to_the_output_at_every_edge) {
    for (const std::size_t n : edge_sizes()) {
        expect_scaled<TypeParam, u8, i64>(n);
        expect_scaled<TypeParam, double, i16>(n);
    }
    for (const std::size_t margin : {64u, 33u})
        expect_scaled<TypeParam, u8, i64>(1'100'001, margin);
}

TYPED_TEST(transform, works_in_place) {
    fenced<TypeParam, i32> data(std::vector<i32>(many, 7));
    weft::parallel<TypeParam>::transform(data.begin(), many, data.begin(), scale{2});
    EXPECT_TRUE(data.holds(std::vector<i32>(many, 14)));
}

TYPED_TEST(transform, fill_sets_exactly_its_elements) {
    for (const std::size_t n : edge_sizes()) {
        fenced<TypeParam, u8> bytes(n);
        fenced<TypeParam, blob<3>> blobs(n);
        weft::parallel<TypeParam>::fill(bytes.begin(), n, 200);
        weft::parallel<TypeParam>::fill(blobs.begin(), n, blob<3>{1, 2, 3});
        EXPECT_TRUE(bytes.holds(std::vector<u8>(n, 200)));
        EXPECT_TRUE(blobs.holds(std::vector<blob<3>>(n, {1, 2, 3})));
    }
}

} // namespace
} // namespace test
