// avx2 really calls lanewise functors with packs.
#include "support/accuracy.hpp"
#include "support/conformance.hpp"
#include "support/data.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <vector>

namespace test {
namespace {

using par = weft::parallel<weft::avx2>;
class packs : public on_system<weft::avx2> {};

/// Returns its last argument, and counts the calls on scalars and on packs.
struct spy {
    using is_lanewise = void;
    std::atomic<std::size_t>*scalar_calls, *pack_calls;

    template <class U, class... Rest>
    U operator()(const U& x, const Rest&...) const {
        ++*(std::is_void_v<weft::detail::engine_of<U>> ? scalar_calls : pack_calls);
        return x;
    }
};

TEST_F(packs, carry_nearly_all_calls_of_every_primitive) {
    std::atomic<std::size_t> scalar_calls{0}, pack_calls{0};
    const spy f{&scalar_calls, &pack_calls};
    const auto mostly_packs = [&] {
        return pack_calls.exchange(0) >= many / 16 && scalar_calls.exchange(0) < many / 100;
    };
    std::vector<u32> in = random_runs<u32>(many, 8, 1), a(many), b(many);

    par::for_each(in, f);
    EXPECT_TRUE(mostly_packs());
    par::transform(in.begin(), many, a.begin(), f);
    EXPECT_TRUE(mostly_packs());
    par::reduce(in.begin(), many, 0u, f);
    EXPECT_TRUE(mostly_packs());
    par::inclusive_scan(in.begin(), many, a.begin(), f);
    EXPECT_TRUE(mostly_packs());
    par::copy_if(in.begin(), many, a.begin(), f);
    EXPECT_TRUE(mostly_packs());
    par::reduce_by_key(in.begin(), in.end(), in.begin(), a.begin(), b.begin(), f);
    EXPECT_TRUE(mostly_packs());
    par::sum(weft::transform_iterator(in.begin(), f), many);
    EXPECT_TRUE(mostly_packs());
}

TEST_F(packs, share_a_loop_with_scalars_and_run_each_element_once) {
    const auto scope = weft::context<weft::avx2>(1).make_current();
    const std::size_t n = 20'003;
    std::vector<u32> rounds = random_below<u32>(n, 9, 1), visits(n), is_scalar(n), out(n);
    rounds[n / 2] = 5000;
    const weft::pointer<weft::avx2, u32> lengths(rounds), counts(visits), forms(is_scalar);
    const auto walk = weft::lanewise([=]<class U>(U i) {
        U round = 0u;
        weft::while_([&] { return round < weft::load(lengths, i); },
                     [&] {
                         weft::store(counts, i, weft::load(counts, i) + 1u);
                         ++round;
                     });
        weft::store(forms, i, std::is_arithmetic_v<U>);
        return round;
    });
    const auto expect_both_forms_once = [&] {
        EXPECT_TRUE(same(visits, rounds));
        EXPECT_GT(std::ranges::count(is_scalar, 1u), 8);
        EXPECT_GT(std::ranges::count(is_scalar, 0u), 8);
        std::ranges::fill(visits, 0);
    };
    par::for_each(weft::counting_iterator(0u), n, walk);
    expect_both_forms_once();
    par::transform(weft::counting_iterator(0u), n, out.begin(), walk);
    expect_both_forms_once();
    EXPECT_TRUE(same(out, rounds));
}

TEST(standings, change_after_several_losses_and_charge_packs_for_idle_lanes) {
    weft::detail::avx2_impl::standings race;
    const auto heats = [&](int count, double packs, double scalars) {
        for (int k = 0; k < count; ++k)
            race.judge(race.heat(), race.packs_lead() ? packs : scalars,
                       race.packs_lead() ? scalars : packs, {.rounds = 100, .lanes = 800});
        return race.packs_lead();
    };
    EXPECT_TRUE(heats(20, 1, 2));
    EXPECT_GT(race.stint(), 100 * race.heat());
    EXPECT_TRUE(heats(2, 2, 1));
    EXPECT_FALSE(heats(5, 2, 1));
    EXPECT_TRUE(heats(10, 1, 2));
    race.remember({.rounds = 100'000, .lanes = 100'000});
    EXPECT_FALSE(heats(10, 1, 2));
}

/// Special values, numbers of every size, and many of the sizes that are usual.
template <class T>
std::vector<T> elementary_arguments() {
    using limits = std::numeric_limits<T>;
    std::vector<T> all = random_bits<T>(1000, 1);
    for (const T x : random_below<T>(3000, 1 << 24, 2))
        all.push_back(std::ldexp(x, -13 - static_cast<int>(all.size() % 14)));
    for (int k = 0; k < 500; ++k)
        all.push_back(static_cast<T>(k * k * 1.5707963267948966));
    all.insert(all.end(), {1, limits::min(), limits::denorm_min(), limits::infinity()});
    for (std::size_t i = all.size(); i-- > 0;)
        all.push_back(-all[i]);
#ifdef _WIN32
    std::erase(all, T{0}); // under Wine 8, log2(-0.0) has the wrong sign
#endif
    return all;
}

/// `exact` is the C library's function for `long double`.
template <class T, class F>
void expect_elementary(const char* name, F f, long double (*exact)(long double)) {
    const std::vector<T> in = elementary_arguments<T>();
    std::vector<T> on_packs(in.size()), on_scalars(in.size());
    for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        std::fesetround(mode);
        par::transform(in.data(), in.size(), on_packs.data(), weft::lanewise(f));
        std::ranges::transform(in, on_scalars.begin(), f);
        std::fesetround(FE_TONEAREST);
        EXPECT_TRUE(same(on_packs, on_scalars)) << name << " in mode " << mode;
        for (std::size_t i = 0; i < in.size(); ++i)
            ASSERT_TRUE((agrees<weft::avx2, T>(on_packs[i], static_cast<T>(exact(in[i])),
                                               accuracy<weft::avx2>::functions)))
                << name << " of " << in[i] << " in mode " << mode << " is " << on_packs[i];
    }
}

#ifdef _WIN32
// MinGW's own use the x87, which cannot reduce large arguments.
long double sinl(long double x) {
    return std::sin(static_cast<double>(x));
}

long double cosl(long double x) {
    return std::cos(static_cast<double>(x));
}
#endif

template <class T>
void expect_elementary_functions() {
    expect_elementary<T>("exp", [](auto x) { return weft::exp(x); }, expl);
    expect_elementary<T>("exp2", [](auto x) { return weft::exp2(x); }, exp2l);
    expect_elementary<T>("log", [](auto x) { return weft::log(x); }, logl);
    expect_elementary<T>("log2", [](auto x) { return weft::log2(x); }, log2l);
    expect_elementary<T>("log10", [](auto x) { return weft::log10(x); }, log10l);
    expect_elementary<T>("sin", [](auto x) { return weft::sin(x); }, sinl);
    expect_elementary<T>("cos", [](auto x) { return weft::cos(x); }, cosl);
    expect_elementary<T>("tanh", [](auto x) { return weft::tanh(x); }, tanhl);

    for (int k = 0; k <= 10; ++k) {
        EXPECT_EQ(weft::log10(static_cast<T>(std::pow(10.0, k))), k);
        EXPECT_EQ(weft::log2(weft::exp2(static_cast<T>(-k))), -k);
    }
    EXPECT_EQ(weft::exp(T{0}), 1);
    EXPECT_EQ(weft::cos(T{0}), 1);
}

TEST_F(packs, give_elementary_functions_the_bits_of_scalars_in_every_rounding_mode) {
    expect_elementary_functions<float>();
    expect_elementary_functions<double>();
}

TEST_F(packs, find_the_argmin_and_argmax_that_a_serial_fold_does) {
    const double inf = std::numeric_limits<double>::infinity(), nan = std::nan("");
    const std::vector<double> choices[] = {{3, 1, 2, nan}, {0.0, -0.0}, {nan},
                                           {nan, inf},     {nan, -inf}, {-inf, 0, inf}};
    const auto expect_serial = [](const std::vector<double>& in, u32 first_index, auto op) {
        const weft::zip_iterator pairs(in.data(), weft::counting_iterator(first_index));
        const std::tuple<double, u32> init(std::nan(""), 0);
        std::tuple<double, u32> expected = init;
        for (u32 i = 0; i < in.size(); ++i)
            expected = op(expected, std::tuple(in[i], first_index + i));
        const auto [value, index] = par::reduce(pairs, in.size(), init, op);
        EXPECT_TRUE(same<double>({value}, {std::get<0>(expected)}));
        EXPECT_EQ(index, std::get<1>(expected));
    };
    for (const std::vector<double>& values : choices)
        for (const std::size_t n : {64, 333, 9001}) {
            std::vector<double> in;
            for (const u32 k : random_below<u32>(n, 40, n))
                in.push_back(k < values.size() ? values[k] : nan);
            for (const u32 first_index : {5u, ~u32{0} - 40}) {
                expect_serial(in, first_index, weft::minimum{});
                expect_serial(in, first_index, weft::maximum{});
            }
        }
}

template <class F>
struct span_of {
    F low, high;
};

TEST_F(packs, carry_structs_and_tuples_as_accumulators) {
    std::atomic<std::size_t> scalar_calls{0}, pack_calls{0};
    const spy f{&scalar_calls, &pack_calls};
    const auto mostly_packs = [&] {
        return pack_calls.exchange(0) >= many / 16 && scalar_calls.exchange(0) < many / 50;
    };
    std::vector<u32> keys = random_runs<u32>(many, 8, 1);
    const std::vector<span_of<u64>> in = random_bits<span_of<u64>>(many, 2);
    std::vector<span_of<u64>> out(many);

    par::transform(in.begin(), many, out.begin(), f);
    EXPECT_TRUE(mostly_packs());
    EXPECT_TRUE(same(out, in));
    par::inclusive_scan(in.begin(), many, out.begin(), f);
    EXPECT_TRUE(mostly_packs());
    par::reduce_by_key(keys.begin(), keys.end(), in.begin(), weft::discard_iterator{}, out.begin(),
                       f);
    EXPECT_TRUE(mostly_packs());
    par::reduce(weft::zip_iterator(keys.begin(), in.begin()), many, std::tuple(0u, in[0]), f);
    EXPECT_TRUE(mostly_packs());
}

TEST_F(packs, scan_wide_structs_in_order_and_in_place) {
    const auto compose = weft::lanewise([]<class U>(const span_of<U>& f, const span_of<U>& g) {
        return span_of<U>{g.low * f.low, g.low * f.high + g.high};
    });
    std::vector<span_of<u64>> maps = random_bits<span_of<u64>>(many, 3), expected(many);
    for (span_of<u64>& f : maps)
        f.low |= 1;
    const span_of<u64> init{3, 4};
    std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), init, compose);
    par::exclusive_scan(maps.begin(), many, maps.begin(), init, compose);
    EXPECT_TRUE(same(maps, expected));
}

/// It has made no promise to work on lanes, and would not compile on them.
template <class F>
span_of<F> operator+(const span_of<F>& a, const span_of<F>& b) {
    return {a.low < b.low ? a.low : b.low, a.high + b.high};
}

TEST_F(packs, give_way_to_scalars_where_a_struct_is_taken_plain) {
    const std::vector<span_of<int>> in(100, {-1, 2});
    EXPECT_EQ(par::sum(in.begin(), 100).high, 200);
    const auto add = weft::lanewise([](span_of<int> a, span_of<int> b) { return a + b; });
    EXPECT_EQ(par::reduce(in.begin(), 100, in[0], add).high, 202);
}

TEST_F(packs, reach_a_lambda_that_is_declared_lanewise) {
    std::vector<u8> is_scalar(1001);
    par::transform(weft::counting_iterator(0), 1001, is_scalar.begin(),
                   weft::lanewise([](auto i) { return std::is_arithmetic_v<decltype(i)>; }));
    std::vector<u8> expected(1001, 0);
    expected.back() = 1;
    EXPECT_EQ(is_scalar, expected);
}

TEST_F(packs, a_throw_inside_a_branch_leaves_no_lanes_masked) {
    const auto scope = weft::context<weft::avx2>(1).make_current();
    std::vector<u32> count(1);
    const weft::pointer<weft::avx2, u32> counter(count);
    EXPECT_THROW(par::for_each(8, weft::lanewise([](auto i) {
                                   weft::if_(i > 2, [] { throw std::domain_error(""); });
                               })),
                 std::domain_error);
    par::for_each(21, weft::lanewise([=](auto) { weft::atomic_add(counter, 0, 1); }));
    EXPECT_EQ(count[0], 21u);
}

TEST_F(packs, give_way_to_scalars_where_a_plain_variable_takes_lanes) {
    std::vector<u32> count(1), slots(16);
    const weft::pointer<weft::avx2, u32> counter(count);
    par::transform(weft::counting_iterator(0u), 16, slots.begin(), weft::lanewise([=](auto i) {
                       const u32 slot = weft::atomic_add(counter, 0, 1), plain = i;
                       return slot < 16 ? plain : 0;
                   }));
    EXPECT_EQ(count[0], 16u);
    EXPECT_EQ(std::accumulate(slots.begin(), slots.end(), 0u), 120u);
}

template <class U>
void count_down(U& x, U& steps) {
    weft::if_(x > 0, [&] { count_down(--x, ++steps); });
}

TEST_F(packs, give_way_to_scalars_where_only_lanes_end_a_recursion) {
    const auto steps_from = weft::lanewise([](auto x) {
        decltype(x) steps = 0;
        count_down(x, steps);
        return steps;
    });
    EXPECT_EQ(par::sum(weft::transform_iterator(weft::counting_iterator(0), steps_from), 100),
              4950);
}

TEST_F(packs, are_tried_without_any_effect_of_a_body_that_no_lane_enters) {
    std::vector<u32> cells(2);
    const weft::pointer<weft::avx2, u32> cell(cells), none;
    std::atomic<int> scalar_calls = 0;
    par::for_each(64, weft::lanewise([&](auto i) {
                      if constexpr (std::is_arithmetic_v<decltype(i)>) ++scalar_calls;
                      weft::if_(i < 0, [&] {
                          weft::store(cell, 0, weft::load(none, 0) + 1);
                          weft::atomic_add(cell, 1, 1);
                          throw std::domain_error("");
                      });
                  }));
    EXPECT_EQ(cells, std::vector<u32>(2));
    EXPECT_EQ(scalar_calls, 0);
}

using rgb = std::array<u8, 3>;

/// It does nothing to numbers, and has overloads of its own for a colour.
struct brighten {
    using is_lanewise = void;

    template <class U>
    U operator()(U& x) const {
        return x;
    }
    rgb operator()(rgb& colour) const { return colour = {255, 255, 255}; }

    template <class U>
    U operator()(const U& a, const U&) const {
        return a;
    }
    rgb operator()(const rgb& a, const rgb& b) const { return std::max(a, b); }
};

TEST_F(packs, give_way_to_an_overload_for_the_plain_struct) {
    std::vector<rgb> colours(100, rgb{1, 2, 3});
    par::for_each(colours.begin() + 10, 20, brighten{});
    EXPECT_EQ(std::ranges::count(colours, rgb{255, 255, 255}), 20);
    EXPECT_EQ(par::reduce(colours.begin(), 100, rgb{}, brighten{}), colours[10]);
}

/// It does nothing to numbers, and has templates of its own for two kinds of plain struct.
struct clear_structs {
    using is_lanewise = void;

    template <class U>
    U operator()(const U& x) const {
        return x;
    }
    template <std::size_t Size>
    std::array<u8, Size> operator()(const std::array<u8, Size>&) const {
        return {};
    }
    template <std::same_as<std::tuple<u8, u8>> U>
    U operator()(const U&) const {
        return {};
    }

    template <class U>
    U operator()(U a, U) const {
        return a;
    }
    template <std::integral T>
    std::tuple<T, T> operator()(std::tuple<T, T>, std::tuple<T, T> b) const {
        return b;
    }
};

TEST_F(packs, give_way_to_a_template_for_plain_structs) {
    std::vector<rgb> colours(100, rgb{1, 2, 3});
    par::transform(colours.begin(), 100, colours.begin(), clear_structs{});
    EXPECT_EQ(std::ranges::count(colours, rgb{}), 100);

    std::vector<std::tuple<u8, u8>> pairs(100, {1, 2});
    pairs.back() = {3, 4};
    EXPECT_EQ(par::reduce(pairs.begin(), 100, pairs[0], clear_structs{}), pairs.back());
    par::transform(pairs.begin(), 100, pairs.begin(), clear_structs{});
    EXPECT_EQ(std::ranges::count(pairs, std::tuple<u8, u8>{}), 100);
}

template <class T>
struct fixed_point {
    static_assert(std::is_integral_v<T>);
    T raw;
    fixed_point operator+(fixed_point other) const { return {raw + other.raw}; }
};

TEST_F(packs, are_not_tried_on_a_struct_that_only_its_own_operator_sees) {
    std::vector<fixed_point<int>> sums(100, {1});
    par::inclusive_scan(sums.begin(), 100, sums.begin(), std::plus{});
    EXPECT_EQ(sums.back().raw, 100);
}

} // namespace
} // namespace test
