// Seeded lane programs give the result that they give on scalars.
#include "support/accuracy.hpp"
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/group_program.hpp"
#include "support/lane_program.hpp"

#include <atomic>
#include <concepts>
#include <cstddef>
#include <random>
#include <tuple>
#include <type_traits>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(generated_programs);

/// Returns a hash of all registers, and the last inexact result.
template <class System>
struct interpret {
    using is_lanewise = void;
    const std::vector<instruction>* program;
    program_cells<System> cells;
    std::atomic<u32>* scalar_runs;

    template <class U>
    auto operator()(const U& seed) const {
        if constexpr (std::is_arithmetic_v<U>) ++*scalar_runs;
        machine<U> state(seed);
        state.run(*program, cells);
        weft::lane<u64, U> hash = state.plain;
        for (unsigned type = 0; type < type_count; ++type)
            state.with_type(type, [&]<class T>(T) {
                for (const auto& x : std::get<typename machine<U>::template file<T>>(state.files)) {
                    if constexpr (std::is_floating_point_v<T>)
                        hash ^= weft::bit_cast<u64>(weft::cast<double>(x));
                    else
                        hash ^= weft::cast<u64>(x);
                    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15u;
                }
            });
        return std::make_tuple(hash, state.rough);
    }
};

template <class System>
struct program_memory {
    weft::allocation<System, u32> words;
    weft::allocation<System, float> reals;
    weft::allocation<System, plain_record> records;

    explicit program_memory(std::size_t n)
        : words(n, 1), reals(n, 1), records(n, plain_record{4, 5, 6}) {}

    program_cells<System> view() { return {words, reals, records}; }

    /// The bits of every number, without the padding.
    std::vector<u64> bits() const {
        std::vector<u64> all;
        for (const u32 word : weft::to_vector(words))
            all.push_back(word);
        for (const float real : weft::to_vector(reals))
            all.push_back(weft::bit_cast<u32>(real));
        for (const auto& [narrow, real, word] : weft::to_vector(records))
            all.insert(all.end(), {static_cast<u8>(narrow), weft::bit_cast<u64>(real), word});
        return all;
    }
};

TYPED_TEST(generated_programs, match_scalars) {
    constexpr u32 n = 515;
    weft::allocation<TypeParam, u64> hashes(n);
    weft::allocation<TypeParam, float> roughs(n);
    std::atomic<u32> scalar_runs = 0;
    for (u64 seed = 0; seed < 54; ++seed) {
        std::mt19937_64 random(seed);
        std::vector<instruction> program = random_program(random, 100);
        const bool misuses_a_variable = seed % 3 == 2;
        if (misuses_a_variable) change_plain_in_one_body(random, program);
        program_memory<TypeParam> cells(std::size_t{n} * cells_of_a_lane);
        program_memory<weft::cpu> serial_cells(std::size_t{n} * cells_of_a_lane);
        const auto run = [&] {
            weft::parallel<TypeParam>::transform(
                weft::counting_iterator(0u), n, weft::zip_iterator(hashes.begin(), roughs.begin()),
                interpret<TypeParam>{&program, cells.view(), &scalar_runs});
        };
        if (misuses_a_variable && std::same_as<TypeParam, weft::vulkan>) {
            ASSERT_TRUE(throws<weft::invalid_argument>("plain variable", run))
                << "program " << seed;
            continue;
        }
        scalar_runs = 0;
        run();
        if constexpr (std::same_as<TypeParam, weft::avx2>) {
            ASSERT_EQ(scalar_runs, misuses_a_variable ? n : n % 8) << "program " << seed;
        }

        const auto actual_hashes = weft::to_vector(hashes);
        const auto actual_roughs = weft::to_vector(roughs);
        for (u32 i = 0; i < n; ++i) {
            const auto [hash, rough] =
                interpret<weft::cpu>{&program, serial_cells.view(), &scalar_runs}(i);
            ASSERT_EQ(actual_hashes[i], hash) << "program " << seed << ", element " << i;
            ASSERT_TRUE(agrees<TypeParam>(actual_roughs[i], rough, accuracy<TypeParam>::functions))
                << "program " << seed << ", element " << i << ": " << actual_roughs[i] << ", not "
                << rough;
        }
        ASSERT_TRUE(same(cells.bits(), serial_cells.bits())) << "program " << seed;
    }
}

TYPED_TEST(generated_programs, on_groups_match_a_serial_model) {
    constexpr u32 groups = 5;
    weft::allocation<TypeParam, u32> out(groups * program_threads * (group_registers + 1) + 1);
    for (u64 seed = 0; seed < 12; ++seed) {
        std::mt19937_64 random(seed);
        const std::vector<group_step> program = random_group_program(random, 12);
        weft::for_each_group<TypeParam, program_threads>(
            groups, interpret_in_group<TypeParam>{&program, out},
            weft::shared<u32>{program_threads});
        const std::vector<u32> actual = weft::to_vector(out);
        std::vector<u32> expected;
        for (u32 index = 0; index < groups; ++index) {
            group_model model(index, actual.back());
            model.run(program);
            model.append_to(expected);
        }
        expected.push_back(actual.back());
        ASSERT_TRUE(same(actual, expected)) << "program " << seed;
    }
}

} // namespace
} // namespace test
