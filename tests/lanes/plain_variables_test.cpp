// A plain variable that changes under lane control gives the scalar result, or on vulkan an error.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"
#include "support/serial.hpp"

#include <algorithm>
#include <concepts>
#include <functional>
#include <numeric>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(plain_variables);

enum class misuse {
    sign,
    flag,
    pointer,
    counter,
    late_threshold,
    set_twice,
    array_element,
    in_otherwise,
    in_a_condition,
    ends_a_plain_loop,
    after_an_atomic,
    count
};

template <class System>
struct misuses {
    using is_lanewise = void;
    misuse how;
    weft::pointer<System, i32> zero;

    template <class U>
    WEFT_HD U operator()(U x) const {
        int factor = 1, factors[2] = {1, 1};
        const int two = 2, *chosen = &factors[0];
        bool flag = false;
        U left = -x;
        const auto count_down = [&] {
            weft::while_([&] { return left > 0; }, [&] { --left, ++factor; });
        };
        if (how == misuse::sign) weft::if_(x < 0, [&] { factor = -1; });
        if (how == misuse::flag) weft::if_(x < 0, [&] { flag = true; });
        if (how == misuse::pointer) weft::if_(x < 0, [&] { chosen = &two; });
        if (how == misuse::counter) count_down();
        if (how == misuse::late_threshold) count_down(), factor = factor > 5 ? 3 : 1;
        if (how == misuse::set_twice)
            for (const int limit : {0, -1})
                weft::if_(x < limit, [&] { flag = true; });
        if (how == misuse::array_element) weft::if_(x < 0, [&] { factors[1] = 5; });
        if (how == misuse::in_otherwise) weft::if_(x >= 0, [] {}, [&] { factor = 4; });
        if (how == misuse::in_a_condition) weft::while_([&] { return ++factor < left; }, [] {});
        if (how == misuse::ends_a_plain_loop)
            while (!flag)
                weft::if_(left <= 0, [&] { flag = true; }, [&] { --left, x *= 2; });
        if (how == misuse::after_an_atomic)
            weft::if_(weft::atomic_add(zero, 0, 0) == 0,
                      [&] { weft::if_(x < 0, [&] { factor = 6; }); });
        return x * (factor * factors[1] * *chosen) + (flag ? 100 : 0);
    }
};

/// Runs `check`, whose calls vulkan must refuse.
template <class System, class Check>
void expect_right_or_refused(const Check& check) {
    if constexpr (std::same_as<System, weft::vulkan>)
        EXPECT_TRUE(throws<weft::invalid_argument>("declare it as U or as weft::lane", check));
    else
        check();
}

/// Positive but for one, so lanes disagree in a single pack.
std::vector<i32> one_negative_among(std::size_t n) {
    std::vector<i32> values(n, 3);
    values[n / 3] = -7;
    return values;
}

TYPED_TEST(plain_variables, of_every_kind_are_found_whatever_the_data) {
    weft::allocation<TypeParam, i32> zero{0};
    weft::allocation<weft::cpu, i32> serial_zero{0};
    for (int k = 0; k < static_cast<int>(misuse::count); ++k) {
        SCOPED_TRACE(k);
        const auto how = static_cast<misuse>(k);
        expect_right_or_refused<TypeParam>([&] {
            expect_as_scalars<TypeParam>(one_negative_among(k == 0 ? 1'000'003 : 1003),
                                         misuses<TypeParam>{how, zero},
                                         misuses<weft::cpu>{how, serial_zero});
        });
    }
}

/// The magnitude of one operand, or the sum of those of two.
struct magnitudes {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U x) const {
        auto sign = 1;
        weft::if_(x < 0, [&] { sign = -1; });
        return x * sign;
    }

    template <class U>
    WEFT_HD U operator()(U a, U b) const {
        return (*this)(a) + (*this)(b);
    }
};

struct make_positive {
    using is_lanewise = void;

    template <class U>
    WEFT_HD void operator()(U& x) const {
        x = magnitudes{}(x);
    }
};

struct is_negative {
    using is_lanewise = void;

    template <class U>
    WEFT_HD bool operator()(U x) const {
        bool found = false;
        weft::if_(x < 0, [&] { found = true; });
        return found;
    }
};

TYPED_TEST(plain_variables, are_found_in_every_primitive_and_iterator) {
    using par = weft::parallel<TypeParam>;
    constexpr std::size_t n = 40'003;
    const std::vector<i32> in = one_negative_among(n);
    std::vector<i32> positive = in;
    positive[n / 3] = 7;
    const i32 total = std::accumulate(positive.begin(), positive.end(), 0);
    weft::allocation<TypeParam, i32> values(in), out(n), keys(n);
    const weft::transform_iterator fused(values.begin(), magnitudes{});
    const auto check = [](const auto& calls) { expect_right_or_refused<TypeParam>(calls); };

    check([&] { EXPECT_EQ(par::sum(fused, n), total); });
    check([&] { EXPECT_EQ(par::reduce(values.begin(), n, 0, magnitudes{}), total); });
    check([&] { EXPECT_EQ(par::copy_if(values.begin(), n, out.begin(), is_negative{}), 1u); });
    check([&] {
        par::inclusive_scan(values.begin(), n, out.begin(), magnitudes{});
        EXPECT_TRUE(same(weft::to_vector(out), serial::inclusive_scan<i32>(positive, std::plus{})));
    });
    check([&] {
        EXPECT_EQ(par::copy_flagged(fused, n, out.begin(), weft::constant_iterator(1)), n);
        EXPECT_TRUE(same(weft::to_vector(out), positive));
    });
    check([&] {
        EXPECT_EQ(par::reduce_by_key(fused, fused + n, values.begin(), keys.begin(), out.begin(),
                                     magnitudes{}),
                  3u);
        EXPECT_EQ(weft::to_vector(out)[0], 3 * static_cast<i32>(n / 3));
    });
    check([&] {
        par::for_each(values, make_positive{});
        EXPECT_TRUE(same(weft::to_vector(values), positive));
    });
}

/// Each variable starts as a load at a scalar index.
template <class System, bool Noexcept = false>
struct starts_from_a_table {
    using is_lanewise = void;
    weft::pointer<System, const i32> table;
    bool takes_lanes;

    template <class U>
    WEFT_HD U operator()(U x) const noexcept(Noexcept) { // NOLINT(bugprone-exception-escape)
        auto best = weft::load(table, 0), total = weft::load(table, 1);
        weft::if_(x < 0, [&] { best = weft::load(table, 2); });
        if (takes_lanes) {
            weft::if_(x < best, [&] { best = x; });
            total += x;
        }
        return best * 1000 + total;
    }
};

TYPED_TEST(plain_variables, that_start_as_a_load_are_right_everywhere) {
    const std::vector<i32> table{5, 6, -2};
    const weft::allocation<TypeParam, i32> on_system(table);
    for (const bool takes_lanes : {false, true})
        expect_as_scalars<TypeParam>(one_negative_among(1003),
                                     starts_from_a_table<TypeParam>{on_system, takes_lanes},
                                     starts_from_a_table<weft::cpu>{table, takes_lanes});
    expect_as_scalars<TypeParam>(one_negative_among(1003),
                                 starts_from_a_table<TypeParam, true>{on_system, true},
                                 starts_from_a_table<weft::cpu>{table, true});
}

/// Until a ticket is drawn, every read of the counter gives the same number.
template <class System>
struct draws_a_ticket {
    using is_lanewise = void;
    weft::pointer<System, i32> counter;

    template <class U>
    WEFT_HD U operator()(U one) const {
        auto seen = weft::atomic_load(counter, 0);
        weft::while_(
            [&] { return weft::atomic_compare_exchange(counter, 0, seen, seen + one) != seen; },
            [&] { seen = weft::atomic_load(counter, 0); });
        return seen;
    }
};

TYPED_TEST(plain_variables, that_start_as_an_atomic_load_are_right_everywhere) {
    weft::allocation<TypeParam, i32> counter{0}, tickets(64);
    weft::parallel<TypeParam>::transform(weft::constant_iterator(1), 64, tickets.begin(),
                                         draws_a_ticket<TypeParam>{counter});
    std::vector<i32> drawn = weft::to_vector(tickets), each_once(64);
    std::sort(drawn.begin(), drawn.end());
    std::iota(each_once.begin(), each_once.end(), 0);
    EXPECT_EQ(drawn, each_once);
}

/// Its plain variables change only outside lane control, or live within one body.
struct uses_them_well {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U x) const {
        int step = 1;
        for (int round = 0; round < 3; ++round, step *= 3)
            weft::if_(x % 2 == round % 2, [&] {
                for (int k = 0; k < step; ++k)
                    x += k;
            });
        return x;
    }
};

TYPED_TEST(plain_variables, may_change_where_all_lanes_agree) {
    expect_as_scalars<TypeParam, i32>(uses_them_well{});
}

} // namespace
} // namespace test
