#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/scan_by_key.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace test::scan_by_key_test {

/// Scans the first `n` elements, out of place and then in place.
template <class System>
void expect_scans(const std::vector<u32>& keys, weft::size_on<System> n) {
    const compose<u32> op;
    const std::vector<u32> all = op.maps(keys.size(), 5);
    std::vector<u32> values = all, left = all;
    values.resize(n.get());
    fenced<System, u32> key_data(keys), data(all), out(keys.size());
    weft::inclusive_scan_by_key<System>(key_data.begin(), n, data.begin(), out.begin(), op);
    EXPECT_TRUE(out.holds(serial::inclusive_scan_by_key(keys, values, op)));
    weft::exclusive_scan_by_key<System>(key_data.begin(), n, data.begin(), data.begin(), 0x30005u,
                                        op);
    std::ranges::copy(serial::exclusive_scan_by_key(keys, values, 0x30005u, op), left.begin());
    EXPECT_TRUE(data.holds(left));
}

WEFT_SUITE(scan_by_key);

TYPED_TEST(scan_by_key, matches_the_serial_scan_for_runs_of_any_length) {
    for (const std::size_t n : edge_sizes()) {
        SCOPED_TRACE(n);
        if (n == many) continue;
        expect_scans<TypeParam>(random_runs<u32>(n, n % 2 == 0 ? 8 : 500, n), n);
    }
    for (const u64 length : {1, 8, 30'000, 100'000'000}) {
        SCOPED_TRACE(length);
        expect_scans<TypeParam>(random_runs<u32>(100'003, length, 1), 100'003);
    }
    std::vector<u32> aligned(70'000);
    for (std::size_t i = 0; i < aligned.size(); ++i)
        aligned[i] = static_cast<u32>(i / 16384);
    expect_scans<TypeParam>(aligned, aligned.size());
}

TYPED_TEST(scan_by_key, stops_at_a_count) {
    for (const std::size_t count : {0, 1, 16'385, 50'000}) {
        const weft::result<TypeParam> counter(count);
        expect_scans<TypeParam>(random_runs<u32>(40'000, 50, 2), {40'000, counter});
    }
}

template <class System>
void expect_only_neighbours(std::size_t n, u64 length) {
    const std::vector<u32> keys = random_runs<u32>(n, length, 3);
    fenced<System, u32> key_data(keys);
    fenced<System, u64> in(unit_intervals(n)), out(n);
    weft::allocation<System, u32> complaints(1, 0u);
    weft::inclusive_scan_by_key<System>(key_data.begin(), n, in.begin(), out.begin(),
                                        join_intervals<System>{complaints.view()});
    EXPECT_EQ(weft::to_vector(complaints)[0], 0u);
    const auto join = [](u64 a, u64 b) { return interval(a >> 32, b & UINT32_MAX); };
    EXPECT_TRUE(out.holds(serial::inclusive_scan_by_key(keys, unit_intervals(n), join)));
}

TYPED_TEST(scan_by_key, the_operator_sees_only_neighbours) {
    for (const u64 length : {8, 3000})
        expect_only_neighbours<TypeParam>(200'001, length);
}

TYPED_TEST(scan_by_key, takes_rows_as_keys_and_folds_in_the_wider_type) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const weft::allocation<TypeParam, float> major(std::vector{nan, nan, -0.0F, 0.0F, 0.0F, 0.0F});
    const weft::allocation<TypeParam, u8> minor(std::vector<u8>{1, 1, 1, 1, 1, 2});
    fenced<TypeParam, u64> out(6);
    weft::exclusive_scan_by_key<TypeParam>(weft::zip_iterator(major.begin(), minor.begin()), 6,
                                           weft::constant_iterator(u8{200}), out.begin(), 0);
    EXPECT_TRUE(out.holds({0, 0, 0, 200, 400, 0}));
}

TYPED_TEST(scan_by_key, folds_in_the_type_of_a_wider_init) {
    fenced<TypeParam, i32> out(2);
    const weft::counting_iterator values(7);
    weft::exclusive_scan_by_key<TypeParam>(weft::constant_iterator(0), 2, values, out.begin(),
                                           i64{1} << 40, weft::minimum<>{});
    EXPECT_EQ(weft::to_vector(out.view())[1], 7);
}

TYPED_TEST(scan_by_key, refuses_too_little_room_overlap_and_an_init_that_wraps) {
    using error = weft::invalid_argument;
    fenced<TypeParam, u32> keys(100), values(100), out(100);
    const auto scan = [&](auto from_keys, std::size_t n, auto to) {
        weft::exclusive_scan_by_key<TypeParam>(from_keys, n, values.begin(), to, 0u,
                                               compose<u32>{});
    };
    const char* const overlap = "exclusive_scan_by_key: an output overlaps";
    EXPECT_TRUE(throws<error>(overlap, [&] { scan(keys.begin(), 100, keys.begin()); }));
    EXPECT_TRUE(throws<error>(overlap, [&] { scan(keys.begin(), 99, values.begin() + 1); }));
    EXPECT_TRUE(throws<error>("the key column", [&] { scan(keys.begin() + 1, 100, out.begin()); }));
    EXPECT_TRUE(throws<error>("the output", [&] { scan(keys.begin(), 100, out.begin() + 1); }));
    EXPECT_TRUE(throws<error>("init is -1", [&] {
        weft::exclusive_scan_by_key<TypeParam>(keys.begin(), 100, values.begin(), out.begin(), -1,
                                               compose<u32>{});
    }));
    EXPECT_TRUE(keys.holds({}) && values.holds({}) && out.holds({}));
}

} // namespace test::scan_by_key_test
