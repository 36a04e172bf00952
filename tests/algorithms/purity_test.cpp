// An algorithm may read an element more than once, so its iterators must not write to memory.
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/algorithms/adjacent_difference.hpp>
#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/group_by.hpp>
#include <weft/algorithms/histogram.hpp>
#include <weft/algorithms/inner_join.hpp>
#include <weft/algorithms/merge.hpp>
#include <weft/algorithms/segmented_reduce.hpp>
#include <weft/algorithms/set_operations.hpp>
#include <weft/algorithms/top_k.hpp>

#include <cstddef>
#include <functional>

namespace test::purity_test {

template <class System>
struct draws_a_number {
    weft::pointer<System, u32> next;

    template <class U>
    WEFT_HD U operator()(const U&) const {
        return weft::atomic_add(next, 0, 1);
    }
};

namespace {

WEFT_SUITE(inputs);

TYPED_TEST(inputs, that_write_are_refused) {
    using S = TypeParam;
    constexpr std::size_t n = 100;
    weft::allocation<S, u32> next{0}, zeros(n, 0), offsets{0, n}, keys(2 * n), values(n);
    const auto in = zeros.begin(), out = keys.begin(), more = values.begin();
    const weft::transform_iterator impure(in, draws_a_number<S>{next});
    const auto refused = [](const auto& call) {
        return throws<weft::invalid_argument>("draws_a_number", call);
    };
    const std::plus<> add;
    EXPECT_TRUE(refused([&] { weft::adjacent_difference<S>(impure, n, out); }));
    EXPECT_TRUE(refused([&] { weft::histogram<S>(impure, n, values); }));
    EXPECT_TRUE(refused([&] { weft::merge<S>(in, n, impure, n, out); }));
    EXPECT_TRUE(refused([&] { weft::set_union<S>(in, n, impure, n, out); }));
    EXPECT_TRUE(refused([&] { weft::lower_bound<S>(impure, n, in, n, out); }));
    EXPECT_TRUE(refused([&] { weft::inner_join<S>(in, n, impure, n); }));
    EXPECT_TRUE(refused([&] { weft::group_by<S>(in, n, impure, out, more, add); }));
    EXPECT_TRUE(refused([&] { weft::top_k<S>(impure, n, 3, out, more); }));
    EXPECT_TRUE(
        refused([&] { weft::segmented_top_k<S>(impure, offsets.begin(), 1, 3, out, more); }));
    EXPECT_TRUE(
        refused([&] { weft::segmented_reduce<S>(impure, offsets.begin(), 1, out, 0u, add); }));
    EXPECT_EQ(next.get(0), 0u);
}

} // namespace
} // namespace test::purity_test
