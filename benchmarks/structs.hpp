// Structs and tuples as accumulators, and a member as a column.
#pragma once

#include "contest.hpp"
#include "inputs.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <tuple>
#include <utility>

namespace bench {

template <class F>
struct interval {
    F low, high;
};

/// `x -> scale * x + shift`.
template <class U>
struct affine {
    U scale, shift;
};

struct particle {
    float x, y, z;
    u32 kind;
};

struct enclose {
    using is_lanewise = void;

    template <class F>
    WEFT_HD interval<F> operator()(const interval<F>& a, const interval<F>& b) const {
        return {weft::min(a.low, b.low), weft::max(a.high, b.high)};
    }
};

struct compose {
    using is_lanewise = void;

    template <class U>
    WEFT_HD affine<U> operator()(const affine<U>& f, const affine<U>& g) const {
        return {g.scale * f.scale, g.scale * f.shift + g.shift};
    }
};

/// Makes every input of one index.
template <class System>
struct make_structs {
    using is_lanewise = void;
    weft::pointer<System, float> numbers;
    weft::pointer<System, interval<float>> intervals;
    weft::pointer<System, affine<u32>> maps;
    weft::pointer<System, particle> particles;

    template <class U>
    WEFT_HD void operator()(U i) const {
        const U bits = weft::cast<u32>(scrambled(i));
        const auto x = weft::cast<float>(bits >> 8);
        weft::store(numbers, i, x);
        weft::store(intervals, i, interval<weft::lane<float, U>>{x, x + 1.0f});
        weft::store(maps, i, affine<U>{bits | 1u, bits >> 1});
        weft::store(particles, i, &particle::kind, bits);
    }
};

/// On cpu it also enters a plain loop, on one thread.
template <class System>
void enter_structs(std::size_t n = std::size_t{1} << 24) {
    using par = weft::parallel<System>;
    using map = affine<u32>;
    auto& numbers = make_owned<weft::allocation<System, float>>(n);
    auto& intervals = make_owned<weft::allocation<System, interval<float>>>(n);
    auto& maps = make_owned<weft::allocation<System, map>>(n);
    auto& out = make_owned<weft::allocation<System, map>>(n);
    auto& particles = make_owned<weft::allocation<System, particle>>(n);
    auto& keys = make_owned<weft::allocation<System, u32>>(n);
    auto& result = make_owned<u64>();
    par::for_each(static_cast<u32>(n), make_structs<System>{numbers.view(), intervals.view(),
                                                            maps.view(), particles.view()});
    par::inclusive_scan(weft::transform_iterator(weft::counting_iterator(0u), starts_run{}), n,
                        keys.begin(), std::plus<>{});

    // Each contender returns a number, or how many elements of `out` it has written.
    const auto race = [&](const char* task, bool writes, auto with_weft,
                          [[maybe_unused]] auto plain_loop) {
        const auto digest = [&out, &result, writes] {
            if (!writes) return result;
            const weft::member_iterator shifts(out.begin(), &map::shift);
            const u64 sum = par::reduce(shifts, result, result, std::plus<>{});
            par::fill(shifts, result, 0);
            return sum;
        };
        const auto enter_as = [&](std::string name, auto run) {
            enter({task, "struct", n, std::move(name), [] {},
                   [&result, run] {
                       result = static_cast<u64>(run());
                       par::synchronize();
                   },
                   digest});
        };
        enter_as(std::string(System::name), with_weft);
        if constexpr (std::same_as<System, weft::cpu>) enter_as("plain loop", plain_loop);
    };

    const interval<float> empty{1e30f, -1e30f};
    const auto length = [](interval<float> x) { return x.high - x.low; };
    race(
        "bounding interval", false,
        [=, &intervals] { return length(par::reduce(intervals.begin(), n, empty, enclose{})); },
        [=, first = intervals.data()] {
            return length(std::accumulate(first, first + n, empty, enclose{}));
        });
    race(
        "argmin", false,
        [=, &numbers] {
            const weft::zip_iterator numbered(numbers.begin(), weft::counting_iterator(0u));
            return std::get<1>(par::reduce(numbered, n, std::tuple(1e30f, 0u), weft::minimum<>{}));
        },
        [=, first = numbers.data()] { return std::min_element(first, first + n) - first; });
    race(
        "scan of affine maps", true,
        [=, &maps, &out] {
            return par::inclusive_scan(maps.begin(), n, out.begin(), compose{}), n;
        },
        [=, first = maps.data(), to = out.data()] {
            return std::partial_sum(first, first + n, to, compose{}) - to;
        });
    race(
        "affine maps by key", true,
        [&] {
            return par::reduce_by_key(keys.begin(), keys.end(), maps.begin(),
                                      weft::discard_iterator{}, out.begin(), compose{});
        },
        [=, key = keys.data(), first = maps.data(), to = out.data()] {
            std::size_t last = 0;
            to[0] = first[0];
            for (std::size_t i = 1; i < n; ++i) {
                if (key[i] == key[i - 1])
                    to[last] = compose{}(to[last], first[i]);
                else
                    to[++last] = first[i];
            }
            return last + 1;
        });
    race(
        "sum of a member", false,
        [=, &particles] {
            return par::sum(weft::member_iterator(particles.begin(), &particle::kind), n);
        },
        [=, first = particles.data()] {
            return std::accumulate(first, first + n, 0u,
                                   [](u32 sum, const particle& p) { return sum + p.kind; });
        });
}

} // namespace bench
