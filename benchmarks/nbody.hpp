// The N-body step of the examples, beside the same kernel in plain CUDA, or plain loops on TBB.
#pragma once

#include "../examples/nbody.hpp"
#include "contest.hpp"

#include <weft/weft.hpp>

#include <oneapi/tbb/parallel_for.h>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace bench {

#if WEFT_HAS_CUDA
__global__ __launch_bounds__(tile_bodies,
                             1) void nbody_kernel(const body<float>* bodies, body<float>* moved,
                                                  vector3<float>* velocities, unsigned n) {
    __shared__ body<float> tile[tile_bodies];
    const unsigned i = blockIdx.x * tile_bodies + threadIdx.x;
    body<float> own = bodies[min(i, n - 1)];
    vector3<float> pull{};
    for (unsigned first = 0; first < n; first += tile_bodies) {
        tile[threadIdx.x] = first + threadIdx.x < n ? bodies[first + threadIdx.x] : body<float>{};
        __syncthreads();
#pragma unroll 16
        for (unsigned k = 0; k < tile_bodies; ++k)
            add_pull(own, tile[k], pull);
        __syncthreads();
    }
    if (i >= n) return;
    advance(own, velocities[i], pull);
    moved[i] = own;
}
#endif

template <class System>
void enter_nbody(unsigned n) {
    using par = weft::parallel<System>;
    std::mt19937 random;
    std::uniform_real_distribution<float> unit;
    std::vector<body<float>> start(n);
    for (body<float>& each : start)
        each = {unit(random), unit(random), unit(random), 1.0F / static_cast<float>(n)};
    const nbody_step<System> step{make_owned<weft::allocation<System, body<float>>>(start),
                                  make_owned<weft::allocation<System, body<float>>>(n),
                                  make_owned<weft::allocation<System, vector3<float>>>(n)};

    const auto contend = [&](std::string contender, auto run) {
        const auto stop_all = [=] {
            weft::copy(std::vector<vector3<float>>(n), step.velocities);
            par::synchronize();
        };
        // The systems round differently, so they agree on three digits of the mean speed.
        const auto digest = [=] {
            double speeds = 0;
            for (const auto [x, y, z] : weft::to_vector(step.velocities))
                speeds += std::hypot(x, y, z);
            return static_cast<std::uint64_t>(speeds / n * 1e5);
        };
        enter({"N-body step", "f32", n, std::move(contender), stop_all,
               [=] {
                   run();
                   par::synchronize();
               },
               digest});
    };
    contend(std::string(System::name), [step] { step.run(); });
    if constexpr (std::same_as<System, weft::cpu>)
        contend("plain", [=] {
            tbb::parallel_for(0u, n, [&](unsigned i) {
                vector3<float> pull{};
                for (const body<float>& other : step.bodies)
                    add_pull(step.bodies[i], other, pull);
                advance(step.moved[i] = step.bodies[i], step.velocities[i], pull);
            });
        });
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>)
        contend("plain CUDA", [=] {
            nbody_kernel<<<(n + tile_bodies - 1) / tile_bodies, tile_bodies>>>(
                step.bodies.data(), step.moved.data(), step.velocities.data(), n);
        });
#endif
}

template <class System>
void enter_nbody() {
    enter_nbody<System>(4'001);
    if (!weft::host_system<System>) {
        enter_nbody<System>(32'768);
        enter_nbody<System>(200'003);
    }
}

} // namespace bench
