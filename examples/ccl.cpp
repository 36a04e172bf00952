// Connected-component labelling: of a small grid, or of a PNG whose components get a colour each.
#include "common/example.hpp"
#include "common/files.hpp"
#include "common/pictures.hpp"

#include <weft/algorithms/label_image.hpp>
#include <weft/weft.hpp>

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using mask = example::picture<std::uint8_t>;

/// A pixel's label is the smallest index in its component, or -1 for the background.
struct components {
    std::size_t count = 0;
    std::vector<std::int32_t> labels;
    std::vector<std::uint32_t> colours;
};

/// Scatters labels over the bright colours, as 0xRRGGBB. Only the background is black.
struct colour_of {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& label) const {
        const auto scattered = (weft::cast<std::uint32_t>(label) + 1u) * 0x9e3779b1u;
        return weft::select(label < 0, 0u, (scattered >> 8u) | 0x404040u);
    }
};

template <class System>
components parallel_components(const mask& image, weft::connectivity touching) {
    const weft::allocation<System, std::uint8_t> pixels(image.pixels);
    weft::allocation<System, std::int32_t> labels(pixels.size());
    weft::allocation<System, std::uint32_t> colours(pixels.size());

    const auto count =
        weft::label_image<System>(pixels, image.width, image.height, labels, touching);
    weft::parallel<System>::transform(labels.begin(), labels.size(), colours.begin(), colour_of{});
    return {count, weft::to_vector(labels), weft::to_vector(colours)};
}

/// Floods each component from its first pixel.
components serial_components(const mask& image, weft::connectivity touching) {
    components found{0, std::vector<std::int32_t>(image.pixels.size(), -1), {}};
    std::vector<std::size_t> pending;
    for (std::size_t first = 0; first < image.pixels.size(); ++first) {
        const auto reach = [&](std::size_t x, std::size_t y) {
            if (x >= image.width || y >= image.height) return; // -1 has wrapped around
            const std::size_t i = y * image.width + x;
            if (image.pixels[i] == 0 || found.labels[i] >= 0) return;
            found.labels[i] = static_cast<std::int32_t>(first);
            pending.push_back(i);
        };
        reach(first % image.width, first / image.width);
        found.count += pending.size();
        while (!pending.empty()) {
            const std::size_t x = pending.back() % image.width, y = pending.back() / image.width;
            pending.pop_back();
            for (const int dy : {-1, 0, 1})
                for (const int dx : {-1, 0, 1})
                    if (dx == 0 || dy == 0 || touching == weft::connectivity::eight)
                        reach(x + dx, y + dy);
        }
    }
    return found;
}

mask grid() {
    // clang-format off
    return {8, 8, {0, 0, 0, 0, 0, 0, 0, 0,
                   0, 1, 1, 0, 1, 1, 1, 0,
                   0, 1, 1, 0, 1, 1, 1, 0,
                   1, 1, 1, 0, 0, 0, 0, 1,
                   0, 1, 1, 1, 0, 0, 0, 1,
                   0, 0, 0, 0, 0, 1, 1, 0,
                   0, 1, 0, 1, 1, 1, 1, 0,
                   0, 1, 1, 1, 0, 0, 0, 0}};
    // clang-format on
}

void print_labels(const std::vector<std::int32_t>& labels, std::size_t width) {
    for (std::size_t i = 0; i < labels.size(); ++i)
        std::cout << std::setw(3) << labels[i] << ((i + 1) % width == 0 ? "\n" : "");
}

weft::connectivity connectivity_of(const std::string& neighbours) {
    if (neighbours == "4") return weft::connectivity::four;
    if (neighbours == "8") return weft::connectivity::eight;
    throw std::runtime_error("--connectivity is 4 or 8, not \"" + neighbours + '"');
}

void run(example::command_line& arguments) {
    std::optional<std::string> in, out, neighbours;
    arguments.add_text("IN", in, "The PNG to label");
    arguments.add_text("OUT", out, "The PNG to write, with a colour for each component");
    arguments.add_text("--connectivity", neighbours,
                       "4 if pixels touch at their edges (the default), 8 if at corners too");
    arguments.parse("Finds the connected components of the pixels that are neither black nor\n"
                    "transparent. Without files, it labels a small grid.");
    if (in && !out) throw std::runtime_error("OUT is missing: name the PNG to write after " + *in);
    const auto touching = connectivity_of(neighbours.value_or("4"));

    if (out) example::require_writable(*out);
    if (out && example::is_standard_output(*out)) std::cout.rdbuf(std::cerr.rdbuf());

    const mask image = in ? example::read_foreground(*in, INT32_MAX) : grid();
    const auto found = example::on_chosen_system(arguments, [&]<class System>(System) {
        return parallel_components<System>(image, touching);
    });

    const auto expected = serial_components(image, touching);
    example::check(std::tie(found.count, found.labels), std::tie(expected.count, expected.labels));
    if (out)
        example::write_colours(*out, {image.width, image.height, found.colours});
    else
        print_labels(found.labels, image.width);
    std::cout << "components: " << found.count << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
