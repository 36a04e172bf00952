// The lanes that the left side of && or || settles do not run the right side.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/lanes.hpp"

#include <algorithm>
#include <concepts>
#include <numeric>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(short_circuit);

std::vector<u32> indices(std::size_t n) {
    std::vector<u32> all(n);
    std::iota(all.begin(), all.end(), 0u);
    return all;
}

/// Each load would fault in some lane but for its guard.
template <class System>
struct guarded_loads {
    using is_lanewise = void;
    weft::pointer<System, const u32> keys, none;
    bool has_table = false;

    template <class U>
    WEFT_HD U operator()(U i) const {
        using weft::load;
        const u32 n = static_cast<u32>(keys.size());
        auto is_first = i == 0u;
        const U far = i * 0x1000000u;
        const weft::lane<bool, U> found[] = {
            i == 0u || load(keys, i) != load(keys, i - 1u),
            is_first || load(keys, i - 1u) > 1u,
            i && load(keys, i - 1u),
            i > 0u && i + 1u < n && load(keys, i - 1u) == load(keys, i + 1u),
            i > 0u && (far >= n || (load(keys, far) > 0u && load(keys, i - 1u) > 0u)),
            has_table && load(none, i) > 1u,
            !has_table || load(none, i) > 1u,
            has_table && load(none, 0) > 1u,
            i > n && load(none, 0) > 1u,
            load(keys, 0) > n && load(none, 0) > 1u,
            is_first && has_table,
            has_table || is_first};
        U bits = 0u;
        for (const auto& bit : found)
            bits = bits * 2u + bit;
        return bits;
    }
};

TYPED_TEST(short_circuit, guards_loads) {
    const std::vector<u32> keys = random_below<u32>(1003, 3, 1);
    const weft::allocation<TypeParam, u32> on_system(keys);
    expect_as_scalars<TypeParam>(indices(keys.size()), guarded_loads<TypeParam>{on_system, {}},
                                 guarded_loads<weft::cpu>{keys, {}});
}

template <class System>
struct guarded_effects {
    using is_lanewise = void;
    weft::pointer<System, u32> claimed, stored, counts;
    bool never = false;

    template <class U>
    WEFT_HD void operator()(U i) const {
        auto odd = (i & 1u) == 1u;
        U assigned = 0u;
        (void)(odd && weft::atomic_compare_exchange(claimed, i, 0, 1) == 0u);
        (void)(odd || (assigned = i + 1u));
        (void)(odd || (weft::store(stored, i, assigned), true));
        (void)(odd && weft::atomic_add(counts, 0, 1) > 0u);
        (void)(never && weft::atomic_add(counts, 1, i + 1u) > 0u);
        (void)(i > 1000u && (weft::store(counts, 2, 9), true));
        weft::atomic_add(counts, 3, assigned); // with all lanes active again
    }
};

TYPED_TEST(short_circuit, guards_atomics_stores_and_assignments) {
    for (const u32 n : {64u, 67u}) {
        weft::allocation<TypeParam, u32> claimed(n, 0), stored(n, 0), counts(4, 0);
        weft::parallel<TypeParam>::for_each(n, guarded_effects<TypeParam>{claimed, stored, counts});
        std::vector<u32> odd(n), even(n);
        for (u32 i = 0; i < n; ++i)
            i % 2 == 1 ? odd[i] = 1 : even[i] = i + 1;
        EXPECT_EQ(weft::to_vector(claimed), odd);
        EXPECT_EQ(weft::to_vector(stored), even);
        EXPECT_EQ(weft::to_vector(counts),
                  (std::vector<u32>{n / 2, 0, 0, std::accumulate(even.begin(), even.end(), 0u)}));
    }
}

template <class System>
struct counts_if_enabled {
    using is_lanewise = void;
    weft::pointer<System, u32> count;
    bool enabled;

    template <class U>
    WEFT_HD U operator()(U) const {
        return enabled && weft::atomic_add(count, 0, 1) < 10u;
    }
};

TYPED_TEST(short_circuit, guards_an_atomic_on_scalars_by_a_plain_condition) {
    weft::allocation<TypeParam, u32> count{0}, admitted(67);
    const auto run = [&](bool enabled) {
        weft::parallel<TypeParam>::transform(weft::counting_iterator(0u), 67, admitted.begin(),
                                             counts_if_enabled<TypeParam>{count, enabled});
        return std::ranges::count(weft::to_vector(admitted), 1u);
    };
    if constexpr (std::same_as<TypeParam, weft::vulkan>)
        EXPECT_TRUE(throws<weft::invalid_argument>("inside a plain if", [&] { run(false); }));
    else
        EXPECT_EQ(run(false), 0);
    EXPECT_EQ(run(true), 10);
    EXPECT_EQ(weft::to_vector(count)[0], 67u);
}

} // namespace
} // namespace test
