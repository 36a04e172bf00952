// A call never passes the end of a view, nor the largest number of a type.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/histogram.hpp>

#include <climits>
#include <functional>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(room);

template <class Call>
::testing::AssertionResult lacks_room(const Call& call) {
    return throws<weft::invalid_argument>("has room for", call);
}

TYPED_TEST(room, is_checked_before_a_call_of_known_size) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, u32> large(1000, 1);
    fenced<TypeParam, u32> small(10);
    const auto in = large.begin(), out = small.begin();
    const std::plus<> add;

    EXPECT_TRUE(throws<weft::invalid_argument>(
        "transform: the output has room for 10 elements, but the call needs 1000",
        [&] { par::transform(in, 1000, out, std::identity{}); }));
    EXPECT_TRUE(lacks_room([&] { par::fill(out + 1, 10, 0); }));
    EXPECT_TRUE(lacks_room([&] { par::fill(out - 1, 1, 0); }));
    EXPECT_TRUE(lacks_room([&] { par::inclusive_scan(in, 11, out, add); }));
    EXPECT_TRUE(lacks_room([&] { par::exclusive_scan(out, 11, in, 0u, add); }));
    EXPECT_TRUE(lacks_room([&] { par::sum(in, 1001); }));
    EXPECT_TRUE(lacks_room([&] { par::sum(in, static_cast<std::size_t>(-1)); }));
    EXPECT_TRUE(lacks_room([&] { par::for_each(out, out + 11, is_odd{}); }));
    EXPECT_TRUE(lacks_room([&] { par::copy_if(out, 11, in, is_odd{}); }));
    EXPECT_TRUE(lacks_room([&] { par::copy_flagged(in, 11, weft::discard_iterator{}, out); }));
    EXPECT_TRUE(lacks_room([&] { weft::histogram<TypeParam>(out, 11, large); }));
    EXPECT_TRUE(lacks_room([&] {
        par::transform(weft::zip_iterator(in, weft::transform_iterator(out, is_odd{})), 11,
                       weft::discard_iterator{}, std::identity{});
    }));
    EXPECT_TRUE(small.holds({}));
    EXPECT_EQ(par::sum(in + 990, 10), 10u);
}

TYPED_TEST(room, for_as_many_results_as_there_are_is_enough) {
    using par = weft::parallel<TypeParam>;
    for (const std::size_t n : {std::size_t{40}, std::size_t{1000}, many}) {
        const std::vector<u32> host = random_runs<u32>(n, 3, n);
        const weft::allocation<TypeParam, u32> in(host);
        const std::vector<u32> odd = serial::copy_if(host, is_odd{});
        const std::size_t runs = par::run_length_encode(in.begin(), n, weft::discard_iterator{},
                                                        weft::discard_iterator{});
        const auto keep = [&](auto out) { return par::copy_if(in.begin(), n, out, is_odd{}); };
        const auto encode = [&](auto keys, auto values) {
            return par::run_length_encode(in.begin(), n, keys, values);
        };
        const auto fold = [&](auto keys, auto values) {
            return par::reduce_by_key(in.begin(), in.end(), in.begin(), keys, values, std::plus{});
        };

        weft::allocation<TypeParam, u32> a(n), b(n);
        EXPECT_EQ(keep(a.subspan(0, odd.size()).begin()), odd.size());
        EXPECT_TRUE(same(weft::to_vector(a.subspan(0, odd.size())), odd));
        EXPECT_EQ(fold(a.subspan(0, runs).begin(), b.subspan(0, runs).begin()), runs);
        EXPECT_EQ(encode(a.subspan(0, runs).begin(), b.subspan(0, runs).begin()), runs);
        EXPECT_EQ(par::sum(b.begin(), runs), n);

        // One less is an error, and what lies beyond stays as it was.
        for (const std::size_t room : {std::size_t{0}, std::size_t{2}, runs - 1}) {
            par::fill(a.begin(), n, 777);
            const auto tight = a.subspan(0, room).begin();
            if (room < odd.size()) {
                EXPECT_TRUE(lacks_room([&] { keep(tight); }));
            }
            EXPECT_TRUE(lacks_room([&] { encode(tight, b.begin()); }));
            EXPECT_TRUE(lacks_room([&] { encode(b.begin(), tight); }));
            EXPECT_TRUE(lacks_room([&] { fold(b.begin(), tight); }));
            EXPECT_TRUE(same(weft::to_vector(a.subspan(room)), std::vector<u32>(n - room, 777)));
        }
    }
}

TYPED_TEST(room, of_a_signed_count_ends_at_its_largest_value) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, i32> out(20);
    const auto count = [&](auto first, std::size_t n) {
        par::transform(first, n, out.begin(), std::identity{});
        return weft::to_vector(out)[n - 1];
    };
    const weft::counting_iterator late(INT_MAX - 1);
    EXPECT_EQ(count(late, 2), INT_MAX);
    EXPECT_TRUE(throws<weft::invalid_argument>("pass the largest int", [&] { count(late, 20); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("counting_iterator", [&] { count(late + 2, 1); }));
    EXPECT_EQ(count(weft::counting_iterator(INT_MIN), 2), INT_MIN + 1);
    EXPECT_EQ(count(weft::counting_iterator(UINT_MAX), 3), 1);
    EXPECT_TRUE(
        throws<weft::invalid_argument>("do not fit", [] { weft::index_range<u8>(0, 300); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("do not fit", [] { weft::index_range(5u, -1); }));
}

TYPED_TEST(room, of_a_run_length_is_that_of_its_type) {
    const auto encode = [](std::size_t longest, auto zero) {
        std::vector<u32> host = {1, 2, 2};
        host.insert(host.end(), longest, 3);
        host.insert(host.end(), 100, 4);
        const weft::allocation<TypeParam, u32> in(host);
        weft::allocation<TypeParam, decltype(zero)> lengths(4);
        weft::parallel<TypeParam>::run_length_encode(in.begin(), in.size(),
                                                     weft::discard_iterator{}, lengths.begin());
        return weft::to_vector(lengths);
    };
    EXPECT_EQ(encode(255, u8{}), (std::vector<u8>{1, 2, 255, 100}));
    for (const std::size_t longest : {256u, 300u, 65'537u})
        EXPECT_TRUE(
            throws<weft::invalid_argument>("unsigned char", [&] { encode(longest, u8{}); }));
    EXPECT_TRUE(throws<weft::invalid_argument>("at 32767", [&] { encode(32'768, i16{}); }));
}

} // namespace
} // namespace test
