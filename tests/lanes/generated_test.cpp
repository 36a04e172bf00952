// Seeded lane programs give the result that they give on scalars.
#include "support/accuracy.hpp"
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lane_program.hpp"

#include <atomic>
#include <concepts>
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
    weft::pointer<System, u32> cells;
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

TYPED_TEST(generated_programs, match_scalars) {
    constexpr u32 n = 515;
    weft::allocation<TypeParam, u64> hashes(n);
    weft::allocation<TypeParam, float> roughs(n);
    std::atomic<u32> scalar_runs = 0;
    for (u64 seed = 0; seed < 60; ++seed) {
        std::mt19937_64 random(seed);
        std::vector<instruction> program = random_program(random, 100);
        const bool misuses_a_variable = seed % 3 == 2;
        if (misuses_a_variable) change_plain_in_one_body(random, program);
        weft::allocation<TypeParam, u32> cells(std::size_t{n} * cells_of_a_lane, 1);
        weft::allocation<weft::cpu, u32> serial_cells(cells.size(), 1);
        const auto run = [&] {
            weft::parallel<TypeParam>::transform(
                weft::counting_iterator(0u), n, weft::zip_iterator(hashes.begin(), roughs.begin()),
                interpret<TypeParam>{&program, cells, &scalar_runs});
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
                interpret<weft::cpu>{&program, serial_cells, &scalar_runs}(i);
            ASSERT_EQ(actual_hashes[i], hash) << "program " << seed << ", element " << i;
            ASSERT_TRUE(agrees<TypeParam>(actual_roughs[i], rough, accuracy<TypeParam>::functions))
                << "program " << seed << ", element " << i << ": " << actual_roughs[i] << ", not "
                << rough;
        }
        ASSERT_TRUE(same(weft::to_vector(cells), weft::to_vector(serial_cells)))
            << "program " << seed;
    }
}

} // namespace
} // namespace test
