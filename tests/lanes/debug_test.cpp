// weft::check and weft::print.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/printed.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <tuple>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(debugging);

struct checks_its_element {
    using is_lanewise = void;
    u32 wrong, wrong_in_branch, wrong_on_right;

    template <class U>
    WEFT_HD void operator()(U i) const {
        weft::check(i != wrong, "past the last node {}");
        weft::if_(i == wrong_in_branch, [&] { weft::check(false, "a plain condition"); });
        const auto right_side = [&] {
            weft::check(false, "the right side");
            return i > 0u;
        };
        (void)(i == wrong_on_right && right_side());
    }
};

TYPED_TEST(debugging, a_check_throws_only_for_an_active_lane_and_only_once) {
    using par = weft::parallel<TypeParam>;
    constexpr u32 n = 10'003;
    const auto run = [](checks_its_element f) {
        return [f] {
            par::for_each(n, f);
            par::synchronize();
        };
    };
    for (const u32 wrong : {0u, 5'001u, n - 1}) {
        EXPECT_TRUE(throws<weft::failed_check>("past the last node {}", run({wrong, n, n})));
        EXPECT_TRUE(throws<weft::failed_check>("a plain condition", run({n, wrong, n})));
        EXPECT_TRUE(throws<weft::failed_check>("the right side", run({n, n, wrong})));
        EXPECT_NO_THROW(run({n, n, n})());
    }
}

/// A predicate and an operator.
struct checks_and_prints_purely {
    using is_lanewise = void;
    u32 wrong, shown;

    template <class U, class... Other>
    WEFT_HD U operator()(U x, Other... other) const {
        U greatest = x;
        ((greatest = weft::max(x, other)), ...);
        weft::check(greatest != wrong, "a wrong value");
        weft::if_(greatest == shown, [&] { weft::print("saw {}", greatest); });
        return greatest;
    }
};

TYPED_TEST(debugging, pure_functors_may_check_and_print) {
    using par = weft::parallel<TypeParam>;
    constexpr u32 n = 40'003;
    weft::allocation<TypeParam, u32> out(n);
    const weft::counting_iterator in(0u);
    const checks_and_prints_purely failing{n - 1, n}, passing{n, n}, printing{n, 77};
    EXPECT_TRUE(throws<weft::error>("a wrong value", [&] { par::reduce(in, n, 0u, failing); }));
    EXPECT_EQ(par::reduce(in, n, 0u, passing), n - 1);
    EXPECT_TRUE(
        throws<weft::error>("a wrong value", [&] { par::copy_if(in, n, out.begin(), failing); }));
    const auto lines = lines_printed_by<TypeParam>(
        [&] { EXPECT_EQ(par::copy_if(in, n, out.begin(), printing), n - 1); });
    ASSERT_FALSE(lines.empty());
    EXPECT_EQ(lines, std::vector<std::string>(lines.size(), "saw 77"));
}

struct prints_every_type {
    using is_lanewise = void;
    double plain;

    template <class U>
    WEFT_HD void operator()(U i) const {
        using weft::cast;
        weft::if_(i == 3u, [&] {
            weft::print("{} {} {} {} {} {} {} {} {} {} {} {}", i == 3u, i != 3u,
                        cast<std::int8_t>(-i), cast<std::uint8_t>(-i), cast<std::int16_t>(-i),
                        cast<std::uint16_t>(-i), cast<int>(-i), -i, -cast<std::int64_t>(i) << 40,
                        -cast<std::uint64_t>(i), cast<float>(i) * 0.5f, cast<double>(i) * 0.1);
            weft::print("mixed {{}} 100%d {}{} {}", i, std::int8_t{-7}, true, plain);
        });
        weft::if_(i % 4u == 1u, [&] { weft::print("plain {} {}", 0.1f, -plain); });
        weft::if_(i == 18u, [&] { weft::print("no values"); });
        weft::if_(i > 100u, [&] { weft::print("no lane"); });
    }
};

TYPED_TEST(debugging, print_gives_one_line_for_each_active_lane) {
    for (const auto& [plain, text, negated] :
         {std::tuple(1e300, "1e+300", "-1e+300"),
          std::tuple(std::numeric_limits<double>::quiet_NaN(), "nan", "nan")}) {
        std::vector<std::string> expected{
            std::string("mixed {3} 100%d -7true ") + text, "no values",
            "true false -3 253 -3 65533 -3 4294967293 -3298534883328 18446744073709551613 1.5 "
            "0.30000000000000004"};
        expected.insert(expected.begin() + 2, 5, std::string("plain 0.1 ") + negated);
        const prints_every_type f{plain};
        EXPECT_EQ(lines_printed_by<TypeParam>([&] { weft::parallel<TypeParam>::for_each(19u, f); }),
                  expected);
    }
}

struct prints_its_element {
    using is_lanewise = void;

    WEFT_HD void operator()(auto i) const { weft::print("{}", i); }
};

TYPED_TEST(debugging, a_device_says_how_many_lines_it_has_dropped) {
    const auto print = [](u32 n) {
        return lines_printed_by<TypeParam>(
            [n] { weft::parallel<TypeParam>::for_each(n, prints_its_element{}); });
    };
    const std::vector<std::string> lines = print(65'536 + 10);
    EXPECT_EQ(std::ranges::adjacent_find(lines), lines.end());
    if constexpr (weft::host_system<TypeParam>) {
        EXPECT_EQ(lines.size(), 65'536u + 10);
    } else {
        ASSERT_EQ(lines.size(), 65'536u + 1);
        EXPECT_TRUE(lines.back().starts_with("weft::print dropped 10 lines")) << lines.back();
    }
    for (int round = 0; round < 2; ++round)
        EXPECT_EQ(print(2), (std::vector<std::string>{"0", "1"}));
}

} // namespace
} // namespace test
