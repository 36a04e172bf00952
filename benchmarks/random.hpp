// Fills memory with Philox's numbers, beside cuRAND's Philox on a GPU and a plain loop on the host.
#pragma once

#include "contest.hpp"
#include "inputs.hpp"

#include <weft/weft.hpp>

#if WEFT_HAS_CUDA
#include "cub_peer.cuh"

#include <curand_kernel.h>
#include <thrust/iterator/counting_iterator.h>
#endif

#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numbers>
#include <string>
#include <utility>

namespace bench {

inline constexpr u64 random_seed = 0x0123456789abcdef;

/// An element for each counter: a word, or a normal `float`.
template <class T>
struct draw {
    using is_lanewise = void;
    u64 seed;

    template <class U>
    WEFT_HD auto operator()(const U& counter) const {
        if constexpr (std::integral<T>)
            return weft::random_bits(seed, counter);
        else
            return weft::random_normal(seed, counter);
    }
};

template <class T>
T plain_draw(u64 seed, u32 counter) {
    std::array<u32, 4> x{counter, 0, 0, 0};
    auto low = static_cast<u32>(seed), high = static_cast<u32>(seed >> 32);
    for (int round = 0; round < 10; ++round, low += 0x9e3779b9, high += 0xbb67ae85) {
        const u64 p = x[0] * u64{0xd2511f53}, q = x[2] * u64{0xcd9e8d57};
        x = {static_cast<u32>(q >> 32) ^ x[1] ^ low, static_cast<u32>(q),
             static_cast<u32>(p >> 32) ^ x[3] ^ high, static_cast<u32>(p)};
    }
    if constexpr (std::integral<T>)
        return x[0];
    else
        return std::sqrt(-2 * std::log(static_cast<float>(x[0] | 1) * 0x1p-32F)) *
               std::sin(static_cast<float>(x[1]) * 0x1p-31F * std::numbers::pi_v<float>);
}

#if WEFT_HAS_CUDA
/// cuRAND's generator without its state, which would cost a second block for each element.
template <class T>
struct curand_draw {
    u64 seed;

    __device__ T operator()(u32 counter) const {
        const uint4 x = curand_Philox4x32_10(
            {counter, 0, 0, 0}, {static_cast<u32>(seed), static_cast<u32>(seed >> 32)});
        if constexpr (std::integral<T>)
            return x.x;
        else
            return _curand_box_muller(x.x, x.y).x;
    }
};
#endif

struct rounded_square {
    using is_lanewise = void;

    WEFT_HD auto operator()(const auto& x) const {
        return weft::cast<u64>(weft::round(1000 * x * x));
    }
};

template <class System, class T>
void enter_draws(const char* task, u32 n) {
    using par = weft::parallel<System>;
    auto& out = make_owned<weft::allocation<System, T>>(n);
    const auto digest = [&out, n] {
        u64 found = 0;
        if constexpr (std::integral<T>)
            found = digest_of(out, n);
        else // The peers' normal numbers are other ones, so this is their variance, in hundredths.
            found =
                (par::sum(weft::transform_iterator(out.begin(), rounded_square{}), n) / n + 5) / 10;
        par::fill(out.begin(), n, 0);
        return found;
    };
    const auto contend = [&](std::string contender, std::function<void()> run) {
        enter({task, name_of<T>, n, std::move(contender), [] { par::synchronize(); },
               std::move(run), digest});
    };
    contend(std::string(System::name), [&out, n] {
        par::transform(weft::counting_iterator(0u), n, out.begin(), draw<T>{random_seed});
        par::synchronize();
    });
    if constexpr (std::same_as<System, weft::cpu>)
        contend("plain", [to = out.data(), n, seed = random_seed] {
            using range = tbb::blocked_range<u32>;
            tbb::parallel_for(range(0, n), [=](const range part) {
                for (u32 i = part.begin(); i < part.end(); ++i)
                    to[i] = plain_draw<T>(seed, i);
            });
        });
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>)
        contend("CUB", [to = out.data(), n] { // CUB's transform runs cuRAND's functions
            check(cub::DeviceTransform::Transform(thrust::counting_iterator<u32>(0), to,
                                                  static_cast<int>(n),
                                                  curand_draw<T>{random_seed}));
            check(cudaStreamSynchronize(nullptr));
        });
#endif
}

/// cpu brings the plain loop along, and cuda cuRAND.
template <class System>
void enter_random() {
    constexpr u32 n = weft::host_system<System> ? 1u << 22 : 1u << 28;
    enter_draws<System, u32>("random bits", n);
    enter_draws<System, float>("random normal", n);
}

} // namespace bench
