// Runs a table of expressions on a system's lanes, and on plain scalars to compare with.
#pragma once

#include "data.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <vector>

namespace test {

/// Stores each result of `Table::evaluate(a[i], b[i], emit)` in a column of its own.
template <class System, class Table, class T, class Result>
struct tabulate {
    using is_lanewise = void;
    weft::pointer<System, const T> a, b;
    weft::pointer<System, Result> out;

    template <class U>
    WEFT_HD void operator()(const U& i) const {
        u32 column = 0;
        Table::template evaluate<T>(weft::load(a, i), weft::load(b, i), [&](const auto& result) {
            weft::store(out, i + column, result);
            column += static_cast<u32>(a.size());
        });
    }
};

/// Calls `check(actual, expected, expression)` for each expression of the table and each pair of
/// `operands`, until one fails.
template <class System, class Table, class Result, class T, class Check>
void compare_with_scalars(const std::vector<T>& operands, Check check) {
    std::vector<T> a, b;
    for (const T x : operands)
        for (const T y : operands) {
            a.push_back(x);
            b.push_back(y);
        }
    std::size_t expressions = 0;
    Table::template evaluate<T>(T{1}, T{1}, [&](auto) { ++expressions; });

    const weft::allocation<System, T> left(a), right(b);
    weft::allocation<System, Result> out(expressions * a.size());
    weft::parallel<System>::for_each(static_cast<u32>(a.size()),
                                     tabulate<System, Table, T, Result>{left, right, out});
    const std::vector<Result> actual = weft::to_vector(out);

    for (std::size_t i = 0; i < a.size(); ++i) {
        std::vector<Result> expected;
        Table::template evaluate<T>(
            a[i], b[i], [&](auto result) { expected.push_back(static_cast<Result>(result)); });
        for (std::size_t k = 0; k < expressions; ++k)
            ASSERT_TRUE(check(actual[k * a.size() + i], expected[k], k))
                << "expression " << k << " of " << +a[i] << " and " << +b[i] << " is "
                << actual[k * a.size() + i] << ", not " << expected[k];
    }
}

/// Transforms `in` by `f` on a system, and by `reference` in a serial loop.
template <class System, class T, class F, class Reference>
void expect_as_scalars(const std::vector<T>& in, F f, Reference reference) {
    std::vector<decltype(reference(T{}))> expected(in.size());
    std::transform(in.begin(), in.end(), expected.begin(), reference);
    const weft::allocation<System, T> input(in);
    fenced<System, decltype(reference(T{}))> out(in.size());
    weft::parallel<System>::transform(input.begin(), in.size(), out.begin(), f);
    EXPECT_TRUE(out.holds(expected));
}

template <class System, class T, class F>
void expect_as_scalars(F f) {
    expect_as_scalars<System>(random_below<T>(10'003, 100'000, 1), f, f);
}

/// The ends of the type's range, small numbers, and random ones of every magnitude.
template <class T>
std::vector<T> integer_operands() {
    using limits = std::numeric_limits<T>;
    std::vector<T> values{0,
                          1,
                          2,
                          7,
                          10,
                          static_cast<T>(-1),
                          static_cast<T>(-7),
                          limits::min(),
                          limits::max(),
                          limits::max() / 2 + 1};
    unsigned shift = 0;
    for (const T value : random_bits<T>(70, sizeof(T)))
        values.push_back(static_cast<T>(value >> (shift++ / 2 * 3 % limits::digits)));
    return values;
}

} // namespace test
