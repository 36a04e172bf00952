// One step of gravitation among all pairs of bodies, tile by tile through shared memory.
#pragma once

#include <weft/weft.hpp>

#include <cstdint>

template <class F>
struct alignas(16) body {
    F x, y, z, mass;
};

template <class F>
struct vector3 {
    F x, y, z;
};

inline constexpr unsigned tile_bodies = 256;
inline constexpr float time_step = 0.01F;
/// Added to each squared distance. It also makes a body's pull on itself zero.
inline constexpr float softening = 1e-3F;

/// Adds the pull of `other` on `own` to `sum`.
template <class F>
WEFT_HD void add_pull(const body<F>& own, const body<F>& other, vector3<F>& sum) {
    const F x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    const F inverse = weft::rsqrt(weft::fma(x, x, weft::fma(y, y, weft::fma(z, z, softening))));
    const F pull = other.mass * inverse * (inverse * inverse);
    sum = {weft::fma(x, pull, sum.x), weft::fma(y, pull, sum.y), weft::fma(z, pull, sum.z)};
}

/// Semi-implicit Euler.
template <class F>
WEFT_HD void advance(body<F>& own, vector3<F>& v, const vector3<F>& pull) {
    v = {v.x + pull.x * time_step, v.y + pull.y * time_step, v.z + pull.z * time_step};
    own = {own.x + v.x * time_step, own.y + v.y * time_step, own.z + v.z * time_step, own.mass};
}

/// Each thread moves one body.
template <class System>
struct nbody_step {
    weft::pointer<System, const body<float>> bodies;
    weft::pointer<System, body<float>> moved;
    weft::pointer<System, vector3<float>> velocities;

    template <class Group, class Tile>
    WEFT_HD void operator()(Group group, Tile tile) const {
        using number = weft::lane<std::uint32_t, Group>;
        constexpr unsigned unrolled = 16;
        const auto n = static_cast<std::uint32_t>(bodies.size());
        const number thread = group.thread(), i = group.index() * tile_bodies + thread;
        auto own = weft::load(bodies, weft::min(i, n - 1));
        vector3<weft::lane<float, Group>> pull{};

        number first = 0u;
        weft::while_([&] { return first < n; },
                     [&] {
                         // Places past the end get a body without mass.
                         auto next = weft::load(bodies, weft::min(first + thread, n - 1));
                         next.mass = weft::select(first + thread < n, next.mass, 0.0F);
                         weft::store(tile, thread, next);
                         group.barrier();

                         number k = 0u;
                         weft::while_([&] { return k < tile_bodies; },
                                      [&] {
                                          for (unsigned ahead = 0; ahead < unrolled; ++ahead)
                                              add_pull(own, weft::load(tile, k + ahead), pull);
                                          k += unrolled;
                                      });
                         group.barrier();
                         first += tile_bodies;
                     });

        weft::if_(i < n, [&] {
            auto velocity = weft::load(velocities, i);
            advance(own, velocity, pull);
            weft::store(velocities, i, velocity);
            weft::store(moved, i, own);
        });
    }

    void run() const {
        weft::for_each_group<System, tile_bodies>((bodies.size() + tile_bodies - 1) / tile_bodies,
                                                  *this, weft::shared<body<float>>{tile_bodies});
    }
};
