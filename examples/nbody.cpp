// A cloud of bodies under their own gravity: threads that share a tile of their input.
#include "nbody.hpp"
#include "common/example.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>
#include <utility>
#include <vector>

namespace {

struct cloud {
    std::vector<body<float>> bodies;
    std::vector<vector3<float>> velocities;
};

/// At rest in a cube, with a mass of about 1 in all.
cloud random_cloud(std::size_t n, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<float> unit;
    cloud made{std::vector<body<float>>(n), std::vector<vector3<float>>(n)};
    for (body<float>& each : made.bodies)
        each = {unit(random), unit(random), unit(random), 2 * unit(random) / static_cast<float>(n)};
    return made;
}

template <class System>
cloud simulate(const cloud& start, std::uint64_t steps) {
    weft::allocation<System, body<float>> bodies(start.bodies), moved(bodies.size());
    weft::allocation<System, vector3<float>> velocities(start.velocities);
    for (; steps > 0; --steps) {
        nbody_step<System>{bodies, moved, velocities}.run();
        bodies.swap(moved);
    }
    return {weft::to_vector(bodies), weft::to_vector(velocities)};
}

/// Whether up to 1,000 bodies went from `before` to `after` as a serial loop in `double` has it.
/// Orbits are chaotic, so only one step can be compared.
bool is_one_step(const cloud& before, const cloud& after) {
    const auto widened = [](const body<float>& b) { return body<double>{b.x, b.y, b.z, b.mass}; };
    const auto near = [](const auto& a, const auto& b) {
        return std::hypot(a.x - b.x, a.y - b.y, a.z - b.z) <=
               1e-4 * (1 + std::hypot(b.x, b.y, b.z));
    };
    const std::size_t n = before.bodies.size();
    for (std::size_t i = n; i > 0; i -= std::min(i, n / 1000 + 1)) {
        body<double> own = widened(before.bodies[i - 1]);
        const auto [x, y, z] = before.velocities[i - 1];
        vector3<double> velocity{x, y, z}, pull{};
        for (const body<float>& other : before.bodies)
            add_pull(own, widened(other), pull);
        advance(own, velocity, pull);
        if (!near(after.bodies[i - 1], own) || !near(after.velocities[i - 1], velocity))
            return false;
    }
    return true;
}

void run(example::command_line& arguments) {
    std::uint64_t n = 4096, steps = 10, seed = 1;
    arguments.add_number("--bodies", n, std::uint64_t{1} << 24, "How many bodies");
    arguments.add_number("--steps", steps, UINT32_MAX, "How many steps of time");
    arguments.add_number("--seed", seed, UINT32_MAX, "The seed of the places and masses");
    arguments.parse("Lets a random cloud of bodies fall together, and checks the last step.");

    const cloud start = random_cloud(n, seed);
    const auto [before, after] = example::on_chosen_system(arguments, [&]<class System>(System) {
        const cloud last = simulate<System>(start, std::max<std::uint64_t>(steps, 1) - 1);
        return std::pair(last, simulate<System>(last, std::min<std::uint64_t>(steps, 1)));
    });
    if (steps > 0) example::check(is_one_step(before, after), true);

    double energy = 0;
    for (std::size_t i = 0; i < n; ++i) {
        const auto [x, y, z] = after.velocities[i];
        energy += after.bodies[i].mass * (x * x + y * y + z * z) / 2;
    }
    std::cout << "bodies: " << n << "\nsteps: " << steps << "\nkinetic energy: " << energy << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
