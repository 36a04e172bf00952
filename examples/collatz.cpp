// The Collatz steps of random numbers: a loop that each lane leaves in its own time.
#include "collatz.hpp"
#include "common/example.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

namespace {

template <class System>
std::vector<std::uint32_t> parallel_steps(const std::vector<std::uint32_t>& host) {
    weft::allocation<System, std::uint32_t> numbers(host);
    weft::parallel<System>::transform(numbers.begin(), numbers.size(), numbers.begin(),
                                      collatz_steps{});
    return weft::to_vector(numbers);
}

std::uint32_t serial_steps(std::uint32_t n) {
    std::uint32_t steps = 0;
    for (; n > 1; ++steps) {
        if (n % 2 == 1 && n >= too_large) return overflow;
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    return steps;
}

void summarise(const std::vector<std::uint32_t>& numbers, const std::vector<std::uint32_t>& steps) {
    std::cout << "numbers: " << numbers.size() << '\n'
              << "overflowed: " << std::ranges::count(steps, overflow) << '\n';
    const auto longest = std::ranges::max_element(
        steps, {}, [](std::uint32_t count) { return count == overflow ? 0 : count + 1; });
    if (longest != steps.end() && *longest != overflow)
        std::cout << "longest: " << *longest << " steps, from " << numbers[longest - steps.begin()]
                  << '\n';
}

void run(example::command_line& arguments) {
    std::uint64_t count = 65535, seed = 1;
    arguments.add_number("--count", count, UINT32_MAX, "How many numbers");
    arguments.add_number("--seed", seed, UINT32_MAX, "The seed of the random numbers");
    arguments.parse("Counts the Collatz steps that take random 32-bit numbers to 1.\n"
                    "A number overflows if a step would take it beyond 32 bits.");

    std::vector<std::uint32_t> numbers(count), expected(count);
    std::ranges::generate(numbers, std::mt19937(seed));
    const auto steps = example::on_chosen_system(
        arguments, [&]<class System>(System) { return parallel_steps<System>(numbers); });

    std::ranges::transform(numbers, expected.begin(), serial_steps);
    example::check(steps, expected);
    summarise(numbers, steps);
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
