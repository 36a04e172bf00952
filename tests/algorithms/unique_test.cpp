#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/serial.hpp"

#include <weft/algorithms/unique.hpp>

#include <algorithm>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(unique);

TYPED_TEST(unique, matches_the_standard_library) {
    for (const std::size_t n : edge_sizes()) {
        std::vector<u16> values = random_runs<u16>(n, 3, n);
        fenced<TypeParam, u16> in(values), out(n);
        values.erase(std::unique(values.begin(), values.end()), values.end());
        EXPECT_EQ(weft::unique<TypeParam>(in.begin(), n, out.begin()), values.size());
        EXPECT_TRUE(out.holds(values));
    }
}

template <class System, class Value>
void expect_first_of_runs(const std::vector<u16>& keys) {
    const std::size_t n = keys.size();
    const std::vector<Value> values = random_bits<Value>(n, 1);
    const auto [run_keys, firsts] =
        serial::reduce_by_key(keys, values, [](const Value& first, const Value&) { return first; });
    fenced<System, u16> key_data(keys), out_keys(firsts.size());
    fenced<System, Value> data(values), out(firsts.size());
    EXPECT_EQ(weft::unique_by_key<System>(key_data.begin(), n, data.begin(), out_keys.begin(),
                                          out.begin()),
              firsts.size());
    EXPECT_TRUE(out_keys.holds(run_keys));
    EXPECT_TRUE(out.holds(firsts));

    weft::result<System> count(n);
    weft::unique_by_key<System>(key_data.begin(), {n, count}, data.begin(), key_data.begin(),
                                data.begin(), count);
    ASSERT_EQ(count.get(), firsts.size());
    EXPECT_TRUE(same(weft::to_vector(key_data.view().subspan(0, firsts.size())), run_keys));
    EXPECT_TRUE(same(weft::to_vector(data.view().subspan(0, firsts.size())), firsts));
}

TYPED_TEST(unique, by_key_keeps_the_first_value_of_each_run) {
    for (const std::size_t n : edge_sizes())
        expect_first_of_runs<TypeParam, u32>(random_runs<u16>(n, n % 2 == 0 ? 3 : 20'000, n));
    expect_first_of_runs<TypeParam, blob<12>>(random_runs<u16>(many, 5, 1));
}

TYPED_TEST(unique, by_key_refuses_too_little_room) {
    fenced<TypeParam, u16> keys(random_runs<u16>(100, 1, 1)), out_keys(100);
    fenced<TypeParam, u32> values(100), out(99);
    EXPECT_TRUE(throws<weft::invalid_argument>("unique_by_key: the output has room for 99", [&] {
        weft::unique_by_key<TypeParam>(keys.begin(), 100, values.begin(), out_keys.begin(),
                                       out.begin());
    }));
}

} // namespace
} // namespace test
