// Seeded programs for lane_program.hpp to interpret.
#pragma once

#include "data.hpp"

#include <cstddef>
#include <iterator>
#include <random>
#include <vector>

namespace test {

inline constexpr unsigned type_count = 11, registers_of_a_type = 3;

struct instruction {
    enum opcode {
        compute,
        convert,
        access,
        real_access,
        local_access,
        structure,
        draw,
        check,
        constant,
        plain,
        early_return,
        branch,
        loop,
        guard
    } kind;
    unsigned type = 0, other_type = 0, target = 0, a = 0, b = 0, operation = 0;
    u64 number = 0;
    std::vector<instruction> body{}, otherwise{};
};

/// The plain variable changes only at the top, where all lanes agree, and only bodies return early.
inline std::vector<instruction> random_program(std::mt19937_64& random, std::size_t length,
                                               int depth = 0) {
    std::vector<instruction> program(length);
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    for (instruction& next : program) {
        using enum instruction::opcode;
        constexpr instruction::opcode rare[] = {real_access,  real_access, local_access,
                                                local_access, structure,   structure,
                                                draw,         check};
        const unsigned choice = below(depth < 2 ? 26 : 23), r = registers_of_a_type;
        next = {choice < 12    ? compute
                : choice < 16  ? convert
                : choice < 18  ? access
                : choice < 21  ? rare[below(std::size(rare))]
                : choice == 21 ? constant
                : choice == 22 ? (depth == 0 ? plain : early_return)
                : choice == 23 ? branch
                : choice == 24 ? loop
                               : guard,
                below(type_count),
                below(type_count),
                below(r),
                below(r),
                below(r),
                below(1 << 30),
                random() >> below(64)};
        if (next.kind >= branch) next.body = random_program(random, 1 + below(6), depth + 1);
        if (next.kind == branch) next.otherwise = random_program(random, below(4), depth + 1);
    }
    return program;
}

/// Puts a change of the plain variable at the start of one branch or loop.
inline void change_plain_in_one_body(std::mt19937_64& random, std::vector<instruction>& program) {
    std::vector<std::vector<instruction>*> bodies;
    for (instruction& next : program) {
        if (next.kind == instruction::branch) bodies.push_back(&next.otherwise);
        if (next.kind == instruction::branch || next.kind == instruction::loop)
            bodies.push_back(&next.body);
    }
    std::vector<instruction>& chosen = *bodies.at(random() % bodies.size());
    chosen.insert(chosen.begin(), {instruction::plain});
}

} // namespace test
