// Shaders of your own, on the allocations that the primitives use. Each is checked against the
// portable version.
#include "../collatz.hpp"
#include "../common/example.hpp"
#include "../fibonacci.hpp"

#include <weft/algorithms/label_image.hpp>
#include <weft/algorithms/sequence.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <iostream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using par = weft::parallel<weft::vulkan>;

template <class T>
using column = weft::allocation<weft::vulkan, T>;

template <class T>
void require_equal(const column<T>& from_shader, const column<T>& portable, const char* name) {
    if (weft::to_vector(from_shader) != weft::to_vector(portable))
        throw std::runtime_error(
            name + std::string(": the shader's result differs from the portable version's"));
}

constexpr const char* collatz_glsl = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer given { uint numbers[]; };
layout(binding = 1) writeonly buffer found { uint steps[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= numbers.length()) return;
    uint n = numbers[i], count = 0;
    for (; n > 1 && (n % 2 == 0 || n < 0x55555555u); ++count)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[i] = n > 1 ? 0xffffffffu : count;
})";

void run_collatz() {
    std::vector<std::uint32_t> host(65535);
    std::ranges::generate(host, std::mt19937(1));
    const column<std::uint32_t> numbers(host);
    column<std::uint32_t> steps(host.size()), expected(host.size());

    weft::shader::from_glsl(collatz_glsl, "collatz").bind(numbers, steps).dispatch(host.size());

    par::transform(numbers.begin(), host.size(), expected.begin(), collatz_steps{});
    require_equal(steps, expected, "collatz");
    std::cout << "collatz, from GLSL source: " << host.size() << " numbers match\n";
}

void run_fibonacci(const std::filesystem::path& spirv) {
    constexpr std::size_t count = 32;
    const weft::counting_iterator indices(0u);
    column<std::uint32_t> numbers(count), expected(count);
    weft::sequence<weft::vulkan>(numbers.begin(), count);

    weft::shader::from_file(spirv).bind(numbers).dispatch(count);

    par::transform(indices, count, expected.begin(), fibonacci{});
    require_equal(numbers, expected, "fibonacci");
    std::cout << "fibonacci, from a SPIR-V file: " << count << " numbers match\n";
}

void run_labelling(const std::filesystem::path& folder, std::size_t width, std::size_t height) {
    std::vector<std::uint32_t> host(width * height);
    std::ranges::generate(host,
                          [random = std::mt19937(1)]() mutable { return random() % 100 < 55; });
    const column<std::uint32_t> pixels(host);
    column<std::int32_t> labels(host.size()), expected(host.size());

    weft::shader::from_file(folder / "column.comp")
        .specialize(width, height)
        .bind(pixels, labels)
        .dispatch(width);
    auto merge = weft::shader::from_file(folder / "merge.comp");
    merge.specialize(width, height).bind(labels);
    for (int step = 0; std::size_t{1} << step < width; ++step)
        merge.push(step).dispatch_groups((((width - 1) >> step) + 1) / 2);
    weft::shader::from_file(folder / "relabel.comp").bind(labels).dispatch(labels.size());

    weft::label_image<weft::vulkan>(pixels, width, height, expected);
    require_equal(labels, expected, "labelling");
    std::cout << "labelling, in three passes: " << width << " x " << height << " pixels match\n";
}

void run(example::command_line& arguments) {
    std::uint64_t width = 777, height = 333;
    std::optional<std::string> spirv;
    arguments.add_number("--width", width, 4096, "Of the random picture to label");
    arguments.add_number("--height", height, 4096, "Of the random picture to label");
    arguments.add_text("--spirv", spirv, "A Fibonacci shader of your own");
    arguments.parse("Runs Collatz from GLSL source, Fibonacci from a SPIR-V file and labelling as\n"
                    "three shaders, and checks each against the portable version.");
    if (arguments.backend().value_or("vulkan") != "vulkan")
        throw std::runtime_error("shaders run on vulkan, not on " +
                                 arguments.backend().value_or(""));
    if (width == 0 || height == 0) throw std::runtime_error("--width and --height are at least 1");

    const std::string device = par::capabilities().device;
    std::cout << "system: vulkan (" << device << ")\n";
    const auto folder =
        std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../share/weft/shaders";
    run_collatz();
    run_fibonacci(spirv.value_or(folder / "fibonacci.comp.spv"));
    run_labelling(folder, width, height);
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
