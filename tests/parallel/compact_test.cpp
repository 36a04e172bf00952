#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <vector>

namespace test {
namespace {

WEFT_SUITE(compact);

template <class System, class T>
void expect_serial_copy_if(const std::vector<T>& in, std::size_t margin = 33) {
    const std::vector<T> expected = serial::copy_if(in, is_odd{});
    fenced<System, T> input(in, margin), out(expected.size(), margin);
    EXPECT_EQ(weft::parallel<System>::copy_if(input.begin(), in.size(), out.begin(), is_odd{}),
              expected.size());
    EXPECT_TRUE(out.holds(expected));
}

/// Keeps one element in `one_in`, under a flag that is neither 0 nor 1.
template <class System, class T>
void expect_serial_copy_flagged(std::size_t n, u64 one_in) {
    const std::vector<T> in = random_bits<T>(n, n);
    std::vector<u32> flags = random_below<u32>(n, one_in, n + 1);
    std::vector<T> expected;
    for (std::size_t i = 0; i < n; ++i) {
        flags[i] = flags[i] == 0 ? 256 : 0;
        if (flags[i] != 0) expected.push_back(in[i]);
    }

    fenced<System, T> input(in), out(expected.size());
    fenced<System, u32> marks(flags);
    EXPECT_EQ(weft::parallel<System>::copy_flagged(input.begin(), n, out.begin(), marks.begin()),
              expected.size());
    EXPECT_TRUE(out.holds(expected));
}

TYPED_TEST(compact, copy_if_matches_serial_at_every_edge_and_width) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_copy_if<TypeParam>(random_bits<i8>(n, n));
        expect_serial_copy_if<TypeParam>(random_bits<u16>(n, n));
        expect_serial_copy_if<TypeParam>(random_bits<u32>(n, n));
        expect_serial_copy_if<TypeParam>(random_bits<i64>(n, n));
    }
}

TYPED_TEST(compact, copy_if_keeps_all_or_nothing_or_long_stretches) {
    expect_serial_copy_if<TypeParam>(std::vector<u32>(many, 1));
    expect_serial_copy_if<TypeParam>(std::vector<u32>(many, 2));
    expect_serial_copy_if<TypeParam>(random_runs<u32>(many, 20'000, 1));
}

TYPED_TEST(compact, copy_if_matches_serial_beyond_the_cache) {
    for (const std::size_t margin : {64u, 33u})
        expect_serial_copy_if<TypeParam>(random_bits<u32>(3'000'001, 1), margin);
}

TYPED_TEST(compact, copy_flagged_moves_any_trivially_copyable_type) {
    for (const std::size_t n : edge_sizes()) {
        expect_serial_copy_flagged<TypeParam, float>(n, 2); // NaNs of every kind among them
        expect_serial_copy_flagged<TypeParam, blob<3>>(n, 1);
    }
    expect_serial_copy_flagged<TypeParam, blob<200>>(20'001, 5);
}

TYPED_TEST(compact, uses_the_callers_scratch_to_work_in_place) {
    using par = weft::parallel<TypeParam>;
    const weft::allocation<TypeParam, u32> flags(many, 1);
    weft::allocation<TypeParam, u32> ones(many, 1);
    weft::allocation<TypeParam, u8> scratch, more_scratch;
    EXPECT_EQ(par::copy_if(ones.begin(), many, ones.begin(), is_odd{}, scratch), many);
    EXPECT_EQ(par::copy_flagged(ones.begin(), many, ones.begin(), flags.begin(), more_scratch),
              many);
    EXPECT_FALSE(scratch.empty());
    EXPECT_FALSE(more_scratch.empty());
}

} // namespace
} // namespace test
