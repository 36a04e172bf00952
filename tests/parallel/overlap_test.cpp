// Compaction works in place, and any other overlap that could corrupt a result is an error.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/connected_components.hpp>
#include <weft/algorithms/unique.hpp>

#include <algorithm>
#include <climits>
#include <functional>
#include <iterator>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(overlap);

template <class Call>
::testing::AssertionResult overlaps(const Call& call) {
    return throws<weft::invalid_argument>("overlap", call);
}

TYPED_TEST(overlap, of_a_compaction_with_its_own_input_is_right) {
    using par = weft::parallel<TypeParam>;
    for (const std::size_t n : {1u, 1000u, 3'000'000u}) {
        const std::vector<u32> host = random_runs<u32>(n, 2, n),
                               odd = serial::copy_if(host, is_odd{});
        weft::allocation<TypeParam, u32> a(host), b(host);
        a.resize(par::copy_if(a.begin(), n, a.begin(), is_odd{}));
        EXPECT_TRUE(same(weft::to_vector(a), odd));

        std::vector<u32> distinct = host;
        distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
        b.resize(weft::unique<TypeParam>(b.begin(), n, b.begin()));
        EXPECT_TRUE(same(weft::to_vector(b), distinct));

        weft::allocation<TypeParam, u32> c(host), d(host);
        const weft::zip_iterator rows(c.begin(), d.begin());
        ASSERT_EQ(par::copy_flagged(rows, n, rows, weft::transform_iterator(d.begin(), is_odd{})),
                  odd.size());
        EXPECT_TRUE(same(weft::to_vector(c.subspan(0, odd.size())), odd));
        EXPECT_TRUE(same(weft::to_vector(d.subspan(0, odd.size())), odd));
    }
}

TYPED_TEST(overlap, of_any_other_kind_is_refused) {
    using par = weft::parallel<TypeParam>;
    constexpr std::size_t n = 50'000;
    const std::vector<u32> host = random_below<u32>(n + 1, n, 1);
    weft::allocation<TypeParam, u32> data(host), other(n);
    const auto a = data.begin(), b = other.begin();
    const weft::pointer<TypeParam, u16> halves(reinterpret_cast<u16*>(data.data()), n);
    const std::plus<> add;

    for (const int shift : {0, 1}) {
        const auto from = a + shift, to = a + 1 - shift;
        EXPECT_TRUE(overlaps([&] { par::transform(from, n, to, std::identity{}); }));
        EXPECT_TRUE(overlaps([&] { par::inclusive_scan(from, n, to, add); }));
        EXPECT_TRUE(overlaps([&] { par::copy_if(from, n, to, is_odd{}); }));
        EXPECT_TRUE(overlaps([&] { weft::unique<TypeParam>(from, n, to); }));
    }
    EXPECT_TRUE(overlaps([&] { par::transform(halves.begin(), n, a, std::identity{}); }));
    EXPECT_TRUE(overlaps([&] { par::run_length_encode(a, n, a, b); }));
    EXPECT_TRUE(overlaps([&] { par::run_length_encode(a, n, b, b); }));
    EXPECT_TRUE(overlaps([&] { par::reduce_by_key(b, b + n, a, b, a, add); }));
    EXPECT_TRUE(overlaps([&] { par::sort_by_key(data.subspan(1), data.subspan(0, n)); }));
    EXPECT_TRUE(overlaps([&] { weft::connected_components<TypeParam>(a, a + 1, n, data); }));
    if constexpr (!weft::host_system<TypeParam>) {
        EXPECT_TRUE(overlaps([&] { weft::copy(data.subspan(1), data.subspan(0, n)); }));
    }
    EXPECT_TRUE(same(weft::to_vector(data), host));
}

TYPED_TEST(overlap, of_a_scratch_with_the_data_is_refused) {
    using par = weft::parallel<TypeParam>;
    constexpr std::size_t n = 1000;
    weft::allocation<TypeParam, u8> in(n, 1), out(n), more(n);
    const auto a = in.begin(), b = out.begin(), c = more.begin();
    EXPECT_TRUE(overlaps([&] { par::sum(a + 1, n - 1, in); }));
    for (auto* const scratch : {&in, &out}) {
        EXPECT_TRUE(overlaps([&] { par::copy_if(a, n, b, is_odd{}, *scratch); }));
        EXPECT_TRUE(overlaps([&] { par::copy_flagged(c, n, b, a, *scratch); }));
        EXPECT_TRUE(overlaps([&] { par::run_length_encode(a, n, c, b, *scratch); }));
    }
    EXPECT_EQ(par::copy_if(a, n, b, is_odd{}, more), n);
}

TYPED_TEST(overlap, and_room_are_seen_through_standard_adaptors) {
    if constexpr (weft::host_system<TypeParam>) {
        weft::allocation<TypeParam, i32> data{1, 2, 3};
        const auto copy = [&](auto first, std::size_t n) {
            weft::parallel<TypeParam>::transform(first, n, data.begin(), std::identity{});
        };
        const auto lacks_room = [&](auto first) {
            return throws<weft::invalid_argument>("room for 2", [&] { copy(first, 3); });
        };
        const weft::transform_iterator negated(data.end(), std::negate<>{});
        EXPECT_TRUE(overlaps([&] { copy(std::reverse_iterator(negated), 3); }));
        EXPECT_TRUE(lacks_room(std::move_iterator(data.begin() + 1)));
        const std::reverse_iterator falling(weft::counting_iterator(INT_MIN + 2));
        EXPECT_TRUE(lacks_room(falling));
        copy(falling, 2);
        EXPECT_EQ(weft::to_vector(data), (std::vector<i32>{INT_MIN + 1, INT_MIN, 3}));
    } else {
        GTEST_SKIP() << "only the host takes such iterators";
    }
}

TYPED_TEST(overlap, is_none_where_the_results_end_before_the_input) {
    weft::allocation<TypeParam, u32> data{0, 0, 2, 3, 4, 5, 6};
    EXPECT_EQ(weft::parallel<TypeParam>::copy_if(data.begin() + 2, 5, data.begin(), is_odd{}), 2u);
    EXPECT_EQ(weft::to_vector(data), (std::vector<u32>{3, 5, 2, 3, 4, 5, 6}));
}

} // namespace
} // namespace test
