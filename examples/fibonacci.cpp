// The first Fibonacci numbers, each computed from its index alone.
#include "fibonacci.hpp"
#include "common/example.hpp"

#include <weft/weft.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <vector>

namespace {

/// F(93) is the last that fits in 64 bits.
constexpr std::uint64_t max_count = 94;

template <class System>
std::vector<std::uint64_t> parallel_sequence(std::size_t count) {
    weft::allocation<System, std::uint64_t> numbers(count);
    weft::parallel<System>::transform(weft::counting_iterator(0u), count, numbers.begin(),
                                      fibonacci{});
    return weft::to_vector(numbers);
}

std::vector<std::uint64_t> serial_sequence(std::size_t count) {
    std::vector<std::uint64_t> numbers(count);
    for (std::size_t n = 0; n < count; ++n)
        numbers[n] = n < 2 ? n : numbers[n - 1] + numbers[n - 2];
    return numbers;
}

void run(example::command_line& arguments) {
    std::uint64_t count = 32;
    arguments.add_number("--count", count, max_count, "How many; the first 94 fit in 64 bits");
    arguments.parse("Prints the first Fibonacci numbers, from F(0) = 0.");

    const auto numbers = example::on_chosen_system(
        arguments, [&]<class System>(System) { return parallel_sequence<System>(count); });

    example::check(numbers, serial_sequence(count));
    for (std::size_t n = 0; n < count; ++n)
        std::cout << "F(" << n << ") = " << numbers[n] << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
