// Traces a ray for each pixel through a bounding volume hierarchy over random spheres.
#include "bvh.hpp"
#include "common/example.hpp"
#include "common/files.hpp"
#include "common/pictures.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace geometry;

/// Spheres scattered about a trefoil knot, which lies in front of the origin.
struct random_sphere {
    using is_lanewise = void;
    u64 seed;
    float radius;

    template <class U, class F = weft::lane<float, U>>
    WEFT_HD sphere<F> operator()(U i) const {
        const auto [a, b, c, d] = weft::random_words(seed, i);
        const F t = 6.2831853F * weft::uniform_from(a);
        const auto offset = [](const U& bits) { return weft::uniform_from(bits) - 0.5F; };
        return {{weft::sin(t) + 2 * weft::sin(2 * t) + offset(b),
                 weft::cos(t) - 2 * weft::cos(2 * t) + offset(c),
                 10 + weft::sin(3 * t) + offset(d)},
                radius * (1 + offset(weft::random_bits(seed, i, 1)))};
    }
};

struct camera {
    u32 width, height;

    /// No ray is parallel to a face of a box, since none goes through the middle of its pixel.
    template <class F, class U>
    WEFT_HD vec<F> ray(const U& pixel) const {
        const auto across = static_cast<float>(width), down = static_cast<float>(height);
        const vec<F> to{weft::cast<float>(pixel % width) + 0.25F - across / 2,
                        weft::cast<float>(pixel / width) + 0.25F - down / 2,
                        1.25F * weft::min(across, down)};
        return to * weft::rsqrt(dot(to, to));
    }
};

/// A pixel's distance, and its colour as 0xRRGGBB. Only the background is black.
template <class System>
struct shade {
    using is_lanewise = void;
    tree<System> scene;
    camera eye;

    template <class U>
    WEFT_HD auto operator()(U pixel) const {
        using F = weft::lane<float, U>;
        const vec<F> ray = eye.ray<F>(pixel), lamp{-0.48F, -0.6F, -0.64F};
        const hit<F> first = scene.trace(ray);
        U colour = 0u;
        weft::if_(first.distance < far, [&] {
            const vec<F> at = ray * first.distance;
            const F facing = dot(at - first.ball.centre, lamp) / first.ball.radius;
            const F light = 0.25F + 0.75F * weft::clamp(facing, 0.0F, 1.0F);
            const auto channel = [&](const F& tint) {
                return weft::cast<u32>(light * weft::clamp(170 + 35 * tint, 40.0F, 255.0F));
            };
            colour = channel(at.x) << 16 | channel(at.y) << 8 | channel(-at.x - at.y);
        });
        return weft::tuple_of(first.distance, colour);
    }
};

struct rendering {
    std::vector<sphere<float>> spheres;
    std::vector<float> distances;
    std::vector<u32> colours;
};

template <class System>
rendering render(u32 count, u64 seed, camera eye) {
    using par = weft::parallel<System>;
    const weft::counting_iterator numbers(0u);
    weft::allocation<System, sphere<float>> spheres(count);
    par::transform(numbers, count, spheres.begin(),
                   random_sphere{seed, 1.5F / std::cbrt(static_cast<float>(count))});
    hierarchy<System> scene(spheres);

    weft::allocation<System, float> distances(std::size_t{eye.width} * eye.height);
    weft::allocation<System, u32> colours(distances.size());
    par::transform(numbers, colours.size(), weft::zip_iterator(distances.begin(), colours.begin()),
                   shade<System>{scene.view(), eye});
    return {weft::to_vector(spheres), weft::to_vector(distances), weft::to_vector(colours)};
}

/// Tries every sphere. Rounding decides whether a ray grazes one, so the distance need only lie
/// between those to slightly larger and slightly smaller spheres.
bool is_first_hit(const std::vector<sphere<float>>& spheres, const vec<double>& ray, double found) {
    constexpr double slack = 5e-5;
    double least = far, most = far;
    for (const auto& [at, radius] : spheres) {
        const vec<double> centre{at.x, at.y, at.z};
        const double to_larger = distance_to(sphere<double>{centre, radius + slack}, ray);
        if (to_larger >= most) continue;
        least = std::min(least, to_larger);
        most = std::min(most, distance_to(sphere<double>{centre, radius - slack}, ray));
    }
    return least <= found && found <= most;
}

void run(example::command_line& arguments) {
    u64 count = 20'000, width = 800, height = 800, seed = 1;
    std::optional<std::string> out;
    arguments.add_text("OUT", out, "The PNG to write");
    arguments.add_number("--spheres", count, 1u << 26, "How many spheres");
    arguments.add_number("--width", width, 16384, "The picture's width, in pixels");
    arguments.add_number("--height", height, 16384, "The picture's height, in pixels");
    arguments.add_number("--seed", seed, UINT32_MAX, "The seed of the random numbers");
    arguments.parse("Builds a bounding volume hierarchy over random spheres, and traces a ray\n"
                    "through it for each pixel. Without a file, it only checks the rays.");
    if (count == 0 || width == 0 || height == 0)
        throw std::runtime_error("--spheres, --width and --height must be at least 1");
    if (out) example::require_writable(*out);
    if (out && example::is_standard_output(*out)) std::cout.rdbuf(std::cerr.rdbuf());

    const camera eye{static_cast<u32>(width), static_cast<u32>(height)};
    const rendering image = example::on_chosen_system(arguments, [&]<class System>(System) {
        return render<System>(static_cast<u32>(count), seed, eye);
    });

    // Brute force takes all rays, or a sample that costs it under a second.
    const u64 rays = width * height, sample = std::min(rays, (u64{1} << 27) / count);
    u64 right = 0;
    for (u64 k = 0; k < sample; ++k) {
        const auto pixel =
            static_cast<u32>(sample == rays ? k : weft::random_bits(seed, k, 2) % rays);
        right += is_first_hit(image.spheres, eye.ray<double>(pixel), image.distances[pixel]);
    }
    example::check(right, sample);
    if (out) example::write_colours(*out, {width, height, image.colours});
    std::cout << "spheres: " << count << "\nrays: " << rays << "\nchecked: " << sample
              << "\nhits: " << rays - std::ranges::count(image.distances, far) << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
