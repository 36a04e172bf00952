// Functors that spend their time in exp, log and their like.
#pragma once

#include "../contest.hpp"
#include "../inputs.hpp"
#include "plain.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace bench {

template <class T>
void enter_maths(std::size_t n) {
    using plain::formula;
    auto& in = make_owned<std::vector<T>>(n);
    auto& out = make_owned<std::vector<T>>(n);
    for (std::size_t i = 0; i < n; ++i)
        in[i] = (static_cast<T>(scrambled(i) >> 42) + T{0.5}) * T{0x1p-22};

    const auto enter_formula = [&](const char* task, formula which, auto f) {
        // The contenders round differently, so the digest counts results that are far from libm's.
        const auto wrong_results = [&, which, n] {
            constexpr T tolerance = 1000 * std::numeric_limits<T>::epsilon();
            std::vector<T> expected(n);
            plain::evaluate<false>(which, in.data(), n, expected.data());
            u64 wrong = 0;
            for (std::size_t i = 0; i < n; ++i)
                wrong += !(std::abs(out[i] - expected[i]) <= tolerance * (1 + std::abs(out[i])));
            return wrong;
        };
        const auto enter_run = [&](const char* contender, auto run) {
            enter({task, name_of<T>, n, contender, [&] { std::ranges::fill(out, T{-9}); }, run,
                   wrong_results});
        };
        enter_run("plain",
                  [&, which, n] { plain::evaluate<false>(which, in.data(), n, out.data()); });
        enter_run("fast-math",
                  [&, which, n] { plain::evaluate<true>(which, in.data(), n, out.data()); });
        enter_run("avx2", [&, f, n] {
            weft::parallel<weft::avx2>::transform(in.data(), n, out.data(), weft::lanewise{f});
        });
        enter_run("cpu",
                  [&, f, n] { weft::parallel<weft::cpu>::transform(in.data(), n, out.data(), f); });
    };
    // The payoff of a call option whose log return is logistic.
    enter_formula("monte carlo", formula::monte_carlo, [](auto u) {
        return weft::max(100 * weft::exp(T(0.03) + T(0.11) * weft::log(u / (1 - u))) - 105, 0);
    });
    enter_formula("box-muller", formula::box_muller, [](auto u) {
        return weft::exp(T(0.2) * weft::sqrt(-2 * weft::log(u)) * weft::cos(T(6.25) * u));
    });
    enter_formula("exp", formula::exp, [](auto u) { return weft::exp(20 * u); });
    enter_formula("exp2", formula::exp2, [](auto u) { return weft::exp2(20 * u); });
    enter_formula("log", formula::log, [](auto u) { return weft::log(u); });
    enter_formula("log2", formula::log2, [](auto u) { return weft::log2(u); });
    enter_formula("log10", formula::log10, [](auto u) { return weft::log10(u); });
    enter_formula("sin", formula::sin, [](auto u) { return weft::sin(20 * u); });
    enter_formula("cos", formula::cos, [](auto u) { return weft::cos(20 * u); });
    enter_formula("tanh", formula::tanh, [](auto u) { return weft::tanh(4 * u); });
}

} // namespace bench
