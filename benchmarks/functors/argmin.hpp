// The first least element, by a reduction whose accumulator is a tuple.
#pragma once

#include "../contest.hpp"
#include "../inputs.hpp"
#include "plain.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

namespace bench {

/// An argmin that weft knows nothing about.
struct users_argmin {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD Pair operator()(const Pair& a, const Pair& b) const {
        return weft::select(std::get<0>(b) < std::get<0>(a), b, a);
    }
};

template <class T, class Index>
void enter_argmin(std::size_t n) {
    for (const bool falls : {false, true}) {
        auto& values = make_owned<std::vector<T>>(n);
        auto& found = make_owned<std::size_t>();
        for (std::size_t i = 0; i < n; ++i)
            values[i] = static_cast<T>(scrambled(i) >> 40);
        if (falls) std::ranges::sort(values, std::greater{});

        const auto enter_run = [&](const char* contender, auto run) {
            enter({std::string(falls ? "argmin, falling, by " : "argmin, by ") + name_of<Index>,
                   name_of<T>, n, contender, [&] { found = 0; }, [&, run] { found = run(); },
                   [&] { return found; }});
        };
        const auto reduce_with = [&](auto op) {
            return [&, op] {
                const weft::zip_iterator pairs(values.data(), weft::counting_iterator<Index>(0));
                return std::get<1>(weft::parallel<weft::avx2>::reduce(
                    pairs, values.size(), std::tuple<T, Index>(values[0], 0), op));
            };
        };
        enter_run("plain", [&] { return plain::argmin(values.data(), values.size()); });
        enter_run("avx2", reduce_with(weft::minimum<>{}));
        enter_run("avx2, own", reduce_with(users_argmin{}));
    }
}

} // namespace bench
