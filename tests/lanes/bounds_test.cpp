// WEFT_CHECK_BOUNDS. The macro holds for a whole program, so this file is one of its own.
#define WEFT_CHECK_BOUNDS

#include "support/conformance.hpp"
#include "support/data.hpp"

#include <weft/groups.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace test {
namespace {

WEFT_SUITE(bounds);

enum class access { load, store, plain_load, plain_store, atomic, plain_atomic, local, idle_load };

/// Element `odd` uses the index `wild`, and every other its own.
template <class System, class Index>
struct strays {
    using is_lanewise = void;
    weft::pointer<System, u32> cells, seen;
    access what;
    u32 odd;
    Index wild;

    template <class U>
    WEFT_HD void operator()(U i) const {
        const auto index = weft::select(i == odd, wild, weft::cast<Index>(i));
        if (what == access::load) weft::store(seen, i, weft::load(cells, index));
        if (what == access::store) weft::store(cells, index, i);
        if (what == access::plain_load)
            weft::if_(i == odd, [&] { weft::store(seen, i, weft::load(cells, wild)); });
        if (what == access::plain_store) weft::if_(i == odd, [&] { weft::store(cells, wild, i); });
        if (what == access::atomic) weft::store(seen, i, weft::atomic_add(cells, index, 1u));
        if (what == access::plain_atomic)
            weft::if_(i == odd, [&] { weft::atomic_add(cells, wild, 1u); });
        if (what == access::local) {
            weft::local_array<u32, 19, U> own;
            weft::store(own, index, i);
            weft::store(seen, i, weft::load(own, index));
        }
        if (what == access::idle_load) {
            weft::store(seen, i, odd > 100u && weft::load(cells, wild) > 0u);
            weft::store(seen, i,
                        i > 100u && weft::load(cells, index) + weft::load(cells, wild) > 0u);
        }
    }
};

template <class System, class Index>
void expect_caught(Index wild) {
    using par = weft::parallel<System>;
    constexpr u32 n = 19, margin = 4, untouched = 99;
    weft::allocation<System, u32> all(std::vector<u32>(n + 2 * margin, untouched)), seen(n);
    const auto run = [&](access what, u32 odd, Index index) {
        par::for_each(n,
                      strays<System, Index>{all.view().subspan(margin, n), seen, what, odd, index});
        par::synchronize();
    };
    const std::string text = "index " + std::to_string(wild) + " is out of bounds for size 19, in ";
    for (const access what : {access::load, access::store, access::plain_load, access::plain_store,
                              access::atomic, access::plain_atomic, access::local})
        for (const u32 odd : {2u, n - 1}) {
            EXPECT_TRUE(throws<weft::failed_check>(text, [&] { run(what, odd, wild); }));
            EXPECT_TRUE(throws<weft::failed_check>("strays<", [&] { run(what, odd, wild); }));
            EXPECT_NO_THROW(run(what, odd, n - 1));
        }
    EXPECT_NO_THROW(run(access::idle_load, 2, wild));

    run(access::store, n, wild);
    run(access::load, n, wild);
    const std::vector<u32> after = weft::to_vector(all), loaded = weft::to_vector(seen);
    for (u32 k = 0; k < after.size(); ++k)
        EXPECT_EQ(after[k], k - margin < n ? k - margin : untouched);
    EXPECT_EQ(loaded, std::vector(after.begin() + margin, after.end() - margin));
}

TYPED_TEST(bounds, an_access_outside_is_skipped_and_named) {
    expect_caught<TypeParam>(19);
    expect_caught<TypeParam>(-1);
    expect_caught<TypeParam>((std::uint64_t{1} << 32) + 1);
}

template <class System>
struct looks_up {
    using is_lanewise = void;
    weft::pointer<System, const u32> table;

    WEFT_HD auto operator()(auto i) const { return weft::load(table, i); }
};

TYPED_TEST(bounds, a_fused_functor_is_named_and_an_empty_pointer_has_no_index) {
    const weft::allocation<TypeParam, u32> table(std::vector<u32>(40'000, 1));
    const auto sum = [](weft::pointer<TypeParam, const u32> from, std::size_t n) {
        const looks_up<TypeParam> f{from};
        return weft::parallel<TypeParam>::sum(
            weft::transform_iterator(weft::counting_iterator(0u), f), n);
    };
    EXPECT_TRUE(throws<weft::failed_check>("looks_up<", [&] { sum(table, 40'001); }));
    EXPECT_TRUE(throws<weft::failed_check>("0 is out of bounds for size 0", [&] { sum({}, 1); }));
    EXPECT_EQ(sum(table, 40'000), 40'000u);
}

template <class F>
struct span_of {
    F first, last;
};

template <class System>
struct strays_in_a_group {
    weft::pointer<System, const span_of<u32>> spans;
    weft::pointer<System, u32> out;
    u32 past_shared, past_struct, plain;

    template <class Group, class Array>
    WEFT_HD void operator()(Group group, Array lengths) const {
        const auto t = group.thread();
        const auto own = weft::load(spans, t + past_struct);
        weft::store(lengths, t, own.last - weft::load(spans, plain).first);
        group.barrier();
        weft::store(out, t, weft::load(lengths, t + past_shared));
    }
};

TYPED_TEST(bounds, structs_and_shared_arrays_are_checked_in_whole_elements) {
    const weft::allocation<TypeParam, span_of<u32>> spans(std::vector(64, span_of<u32>{2, 5}));
    weft::allocation<TypeParam, u32> out(64);
    for (const u32 which : {1u, 2u, 4u, 0u}) {
        const auto run = [&] {
            const strays_in_a_group<TypeParam> f{spans, out, which & 1, which / 2 & 1,
                                                 which / 4 * 64};
            weft::for_each_group<TypeParam, 64>(1, f, weft::shared<u32>{64});
            EXPECT_EQ(weft::to_vector(out), std::vector<u32>(64, 3));
        };
        if (which == 0)
            run();
        else
            EXPECT_TRUE(
                throws<weft::failed_check>("64 is out of bounds for size 64, in test::", run));
    }
}

} // namespace
} // namespace test
