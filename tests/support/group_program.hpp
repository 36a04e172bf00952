// Seeded programs for the threads of a group, a functor that interprets them, and a serial model.
#pragma once

#include "data.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <random>
#include <tuple>
#include <vector>

namespace test {

inline constexpr unsigned program_threads = 128, group_registers = 3;

/// `exchange` and `combine` write to shared memory, in some threads, and all threads then read it.
/// `repeat` runs its body up to twice, as often in all threads of a group.
struct group_step {
    enum opcode { mix, exchange, combine, ballot, shuffle, repeat } kind;
    unsigned target, a, b;
    u32 number;
    std::vector<group_step> body{};

    template <class U>
    auto is_active(const U& x) const {
        return (x >> 9 & 3u) >= number % 3;
    }

    /// A place of its own for each thread.
    template <class U>
    U place(const U& thread) const {
        return (thread * (number | 1u) + a) % program_threads;
    }

    template <class U>
    U rounds(const U& group) const {
        return (group + number % 3) % 3u;
    }
};

inline std::vector<group_step> random_group_program(std::mt19937_64& random, std::size_t length,
                                                    int depth = 0) {
    const auto below = [&](unsigned limit) { return static_cast<unsigned>(random() % limit); };
    std::vector<group_step> program(length);
    for (group_step& next : program) {
        next = {static_cast<group_step::opcode>(below(depth < 2 ? 6 : 5)), below(group_registers),
                below(group_registers), below(group_registers), below(1 << 30)};
        if (next.kind == group_step::repeat)
            next.body = random_group_program(random, 1 + below(4), depth + 1);
    }
    return program;
}

/// Writes each thread's registers and its cell of shared memory, and then the subgroup's size.
template <class System>
struct interpret_in_group {
    using is_lanewise = void;
    const std::vector<group_step>* program;
    weft::pointer<System, u32> out;

    template <class Group, class Shared>
    void operator()(Group group, Shared cells) const {
        using U = weft::lane<u32, Group>;
        const U id = group.index() * program_threads + group.thread();
        const auto [a, b, c, d] = weft::random_words(1, id);
        std::array<U, group_registers> registers{a, b, c};
        weft::store(cells, group.thread(), d);
        group.barrier();
        run(*program, group, cells, registers);
        U at = id * (group_registers + 1);
        for (const U& x : registers)
            weft::store(out, at++, x);
        weft::store(out, at, weft::load(cells, group.thread()));
        weft::if_(id == 0u, [&] { weft::store(out, out.size() - 1, U(group.subgroup_size())); });
    }

    template <class Group, class Shared, class U>
    [[gnu::noinline]] static void run(const std::vector<group_step>& steps, Group group,
                                      Shared cells, std::array<U, group_registers>& registers) {
        for (const group_step& next : steps) {
            const U a = registers[next.a], b = registers[next.b];
            U& target = registers[next.target];
            if (next.kind == group_step::mix) {
                weft::if_(next.is_active(b), [&] { target += (a ^ a >> 15) * next.number; });
            } else if (next.kind == group_step::ballot) {
                target += group.ballot(next.is_active(a));
            } else if (next.kind == group_step::shuffle) {
                target += group.shuffle(a, b);
            } else if (next.kind == group_step::repeat) {
                U left = next.rounds(group.index());
                weft::while_([&] { return left-- > 0u; },
                             [&] { run(next.body, group, cells, registers); });
            } else {
                weft::if_(next.is_active(b), [&] {
                    if (next.kind == group_step::exchange)
                        weft::store(cells, next.place(group.thread()), a);
                    else if (next.number % 2 == 0)
                        weft::atomic_add(cells, b % program_threads, a);
                    else
                        weft::atomic_max(cells, b % program_threads, a);
                });
                group.barrier();
                target += weft::load(cells, a % program_threads);
                group.barrier();
            }
        }
    }
};

/// One group, whose threads each finish a step before any starts the next.
class group_model {
public:
    group_model(u32 index, u32 subgroup_size) : index_(index), subgroup_size_(subgroup_size) {
        for (u32 t = 0; t < program_threads; ++t)
            std::tie(registers_[0][t], registers_[1][t], registers_[2][t], cells_[t]) =
                weft::random_words(1, index * program_threads + t);
    }

    void run(const std::vector<group_step>& steps) {
        for (const group_step& next : steps) {
            if (next.kind != group_step::repeat) step(next);
            for (u32 round = 0; round < next.rounds(index_); ++round)
                run(next.body);
        }
    }

    void append_to(std::vector<u32>& out) const {
        for (u32 t = 0; t < program_threads; ++t)
            out.insert(out.end(),
                       {registers_[0][t], registers_[1][t], registers_[2][t], cells_[t]});
    }

private:
    using column = std::array<u32, program_threads>;

    void step(const group_step& next) {
        const column a = registers_[next.a], b = registers_[next.b];
        for (u32 t = 0; t < program_threads; ++t) {
            if (!next.is_active(b[t])) continue;
            u32& cell = cells_[b[t] % program_threads];
            if (next.kind == group_step::exchange) cells_[next.place(t)] = a[t];
            if (next.kind == group_step::combine)
                cell = next.number % 2 == 0 ? cell + a[t] : std::max(cell, a[t]);
        }
        for (u32 t = 0; t < program_threads; ++t) {
            const u32 first = t - t % subgroup_size_;
            u32& target = registers_[next.target][t];
            if (next.kind == group_step::mix) {
                if (next.is_active(b[t])) target += (a[t] ^ a[t] >> 15) * next.number;
            } else if (next.kind == group_step::ballot) {
                for (u32 k = 0; k < subgroup_size_; ++k)
                    target += u32{next.is_active(a[first + k])} << k;
            } else if (next.kind == group_step::shuffle) {
                target += a[first + b[t] % subgroup_size_];
            } else {
                target += cells_[a[t] % program_threads];
            }
        }
    }

    u32 index_, subgroup_size_;
    std::array<column, group_registers> registers_{};
    column cells_{};
};

} // namespace test
