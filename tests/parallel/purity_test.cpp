// A functor that may run more than once for an element must not write to memory.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(purity);

template <class System>
struct takes_a_ticket {
    weft::pointer<System, u32> count;

    template <class U>
    WEFT_HD U operator()(U) const {
        return weft::atomic_add(count, 0, 1);
    }
};

template <class System>
struct takes_tickets : takes_a_ticket<System> {
    using is_lanewise = void;
};

/// A predicate and an operator.
template <class System>
struct notes_large_values {
    using is_lanewise = void;
    weft::pointer<System, u32> note;

    template <class U, class... Other>
    WEFT_HD U operator()(U x, Other... other) const {
        const U result = (x + ... + other) + 0u;
        weft::if_(result >= 40'000u, [&] { weft::store(note, 0, 1); });
        return result;
    }
};

TYPED_TEST(purity, is_required_of_operators_and_predicates) {
    using par = weft::parallel<TypeParam>;
    constexpr std::size_t n = 40'003;
    weft::allocation<TypeParam, u32> note{0}, out(n), keys(n);
    const notes_large_values<TypeParam> f{note};
    const weft::counting_iterator in(0u);
    const weft::constant_iterator one(1u);
    const auto refused = [](const auto& call) {
        return throws<weft::invalid_argument>("notes_large_values", call);
    };
    EXPECT_TRUE(refused([&] { par::copy_if(in, n, out.begin(), f); }));
    EXPECT_TRUE(refused([&] { par::reduce(in, n, 0u, f); }));
    EXPECT_TRUE(refused([&] { par::exclusive_scan(in, n, out.begin(), 0u, f); }));
    EXPECT_TRUE(
        refused([&] { par::reduce_by_key(one, one + n, in, keys.begin(), out.begin(), f); }));
    EXPECT_EQ(weft::to_vector(note)[0], 0u);

    par::transform(in, n, out.begin(), f);
    EXPECT_EQ(weft::to_vector(note)[0], 1u);
}

TYPED_TEST(purity, is_required_of_a_fused_functor_which_the_error_names) {
    using par = weft::parallel<TypeParam>;
    weft::allocation<TypeParam, u32> count{0}, out(many);
    const weft::counting_iterator in(0u);
    const weft::transform_iterator lanewise(in, takes_tickets<TypeParam>{{count}});
    const weft::transform_iterator plain(in, takes_a_ticket<TypeParam>{count});
    for (const std::size_t n : {std::size_t{3}, many}) {
        EXPECT_TRUE(throws<weft::invalid_argument>(
            "takes_tickets", [&] { par::copy_if(lanewise, n, out.begin(), is_odd{}); }));
        EXPECT_TRUE(throws<weft::invalid_argument>("takes_a_ticket", [&] { par::sum(plain, n); }));
    }
    EXPECT_EQ(weft::to_vector(count)[0], 0u);
}

TYPED_TEST(purity, is_not_required_where_each_element_is_read_once) {
    weft::allocation<TypeParam, u32> count{0}, out(1003);
    const weft::transform_iterator tickets(weft::counting_iterator(0u),
                                           takes_a_ticket<TypeParam>{count});
    weft::parallel<TypeParam>::transform(tickets, out.size(), out.begin(), std::identity{});
    std::vector<u32> taken = weft::to_vector(out), expected(out.size());
    std::ranges::sort(taken);
    std::iota(expected.begin(), expected.end(), 0u);
    EXPECT_TRUE(same(taken, expected));
}

} // namespace
} // namespace test
