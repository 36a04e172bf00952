// Operands that are not plain locals: constants at namespace scope, and tuples.
#include "support/conformance.hpp"
#include "support/constants.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(operands);

TYPED_TEST(operands, may_be_constants_at_namespace_scope) {
    weft::allocation<TypeParam, u32> cells(4, 5);
    weft::allocation<weft::cpu, u32> serial_cells(4, 5);
    expect_as_scalars<TypeParam>(random_below<u32>(1003, 100, 1), uses_constants<TypeParam>{cells},
                                 uses_constants<weft::cpu>{serial_cells});
    EXPECT_EQ(weft::to_vector(cells), weft::to_vector(serial_cells));
}

/// The six comparisons of two tuples, as bits.
struct compare_tuples {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U i) const {
        const auto part = [&](u32 power) { // 0, 1 or NaN
            const U digit = i / power % 3u;
            return weft::select(digit == 2u, weft::bit_cast<float>(0x7fc00000u), digit);
        };
        const auto a = weft::tuple_of(part(1), i / 81u % 2u, part(3));
        const auto b = weft::tuple_of(part(9), i / 162u % 2u, part(27));
        return (a < b) + 2u * (a <= b) + 4u * (a > b) + 8u * (a >= b) + 16u * (a == b) +
               32u * (a != b) + 64u * std::get<1>(weft::min(a, b)) +
               128u * std::get<1>(weft::max(a, b));
    }
};

TYPED_TEST(operands, may_be_tuples_which_compare_part_by_part) {
    expect_as_scalars<TypeParam, u32>(compare_tuples{});
}

struct lesser {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD Pair operator()(const Pair& a, const Pair& b) const {
        return weft::select(b < a, b, a);
    }
};

TYPED_TEST(operands, give_an_argmin_and_an_argmax_as_tuples) {
    using par = weft::parallel<TypeParam>;
    std::vector<float> host = random_below<float>(many, 100'000, 1);
    const auto least = std::ranges::min_element(host);
    const std::tuple first_least(*least, static_cast<u32>(least - host.begin())), start(1e9F, 0u);
    weft::allocation<TypeParam, float> values(host);
    const weft::zip_iterator numbered(values.begin(), weft::counting_iterator(0u));
    EXPECT_EQ(par::reduce(numbered, many, start, lesser{}), first_least);

    host[many - 1] = host[many / 2] = std::numeric_limits<float>::quiet_NaN();
    host[77] = 1e6F;
    weft::copy(host, values);
    EXPECT_EQ(par::reduce(numbered, many, start, weft::minimum{}), first_least);
    EXPECT_EQ(par::reduce(numbered, many, std::tuple(0.0F, 0u), weft::maximum{}),
              std::tuple(1e6F, 77u));
}

} // namespace
} // namespace test
