// segmented_reduce, for_each_in_segments and expand.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/segments.hpp"

#include <weft/algorithms/expand.hpp>
#include <weft/algorithms/for_each_in_segments.hpp>
#include <weft/algorithms/segmented_reduce.hpp>

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace test::segments_test {
namespace {

WEFT_SUITE(segments);

/// The numbers from `low` up to `high`. `seams` counts the joins of two that were not neighbours.
template <class U>
struct number_run {
    U low, high, seams;
};

struct join_number_runs {
    using is_lanewise = void;

    template <class Run>
    WEFT_HD Run operator()(const Run& a, const Run& b) const {
        weft::check(a.low != 0u && b.low != 0u, "an operand is not from the input");
        return {a.low, b.high, a.seams + b.seams + weft::cast<u32>(a.high != b.low)};
    }
};

struct stores_as_it_adds_to_a_segment {
    template <class System>
    struct on {
        weft::pointer<System, int> cell;

        template <class U>
        WEFT_HD U operator()(const U& a, const U& b) const {
            weft::store(cell, 0, a);
            return a + b;
        }
    };
};

template <class System>
struct note_segment_visit {
    weft::pointer<System, u64> notes;

    template <class U>
    WEFT_HD void operator()(const U& index, const U& segment, const U& rank) const {
        weft::store(notes, index, weft::load(notes, index) + (segment << 32 | (rank + 1u)));
    }
};

template <class T, class Offset, class Acc, class Op>
std::vector<Acc> serial_segment_folds(const std::vector<T>& values,
                                      const std::vector<Offset>& offsets, Acc init, Op op) {
    std::vector<Acc> folds;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
        folds.push_back(std::accumulate(values.begin() + offsets[s],
                                        values.begin() + offsets[s + 1], init, op));
    return folds;
}

template <class System>
std::vector<int> segment_sums(const std::vector<int>& values, const std::vector<int>& offsets) {
    const weft::allocation<System, int> in(values), cuts(offsets);
    weft::allocation<System, int> out(offsets.size() - 1);
    weft::segmented_reduce<System>(in.begin(), cuts.begin(), out.size(), out.begin(), 7,
                                   std::plus<>{});
    return weft::to_vector(out);
}

/// With this, a GPU's stretches have several tiles at a size that a test can afford.
struct small_shape {
    [[maybe_unused]] static constexpr unsigned threads = 64, items = 3, segments_at_once = 2,
                                               stretches = 300, mark_words = 2;
};

TYPED_TEST(segments, reduce_keeps_operands_in_order_and_takes_init_once) {
    using run = number_run<u32>;
    for (const segment_shape& shape : segment_shapes(120'001)) {
        const auto offsets = offsets_of<i64>(shape.lengths, 5);
        const std::size_t n = shape.lengths.size();
        std::vector<run> values;
        for (u32 i = 1; i <= offsets.back(); ++i)
            values.push_back({i, i + 1, 0});
        const run init{9, 0, 100};
        fenced<TypeParam, run> in(values), out(n);
        fenced<TypeParam, i64> cuts(offsets);
        if constexpr (weft::host_system<TypeParam>) {
            weft::segmented_reduce<TypeParam>(in.begin(), cuts.begin(), n, out.begin(), init,
                                              join_number_runs{});
        } else {
            weft::result<TypeParam, u32> faults;
            weft::detail::fold_segments_on_groups<TypeParam, small_shape>(
                in.begin(), values.size(), cuts.begin(), n, out.begin(), init, join_number_runs{},
                faults.view());
            EXPECT_EQ(faults.get(), 0u);
        }
        EXPECT_TRUE(out.holds(serial_segment_folds(values, offsets, init, join_number_runs{})))
            << shape.name;
    }
}

TYPED_TEST(segments, reduce_sums_segments_of_any_shape) {
    const auto values = random_below<int>(many, 100, 1);
    for (const segment_shape& shape : segment_shapes(many)) {
        const auto offsets = offsets_of<int>(shape.lengths);
        EXPECT_TRUE(same(segment_sums<TypeParam>(values, offsets),
                         serial_segment_folds(values, offsets, 7, std::plus<>{})))
            << shape.name;
    }
    EXPECT_EQ(segment_sums<TypeParam>({}, {0, 0, 0}), (std::vector{7, 7}));
}

TYPED_TEST(segments, reduce_takes_fused_rows_and_a_count_on_the_system) {
    const weft::allocation<TypeParam, u8> values{5, 3, 3, 9, 200, 1}, offsets{0, 4, 4, 6, 0};
    const weft::result<TypeParam> count(3);
    weft::allocation<TypeParam, int> least(4, -1);
    weft::allocation<TypeParam, u64> places(4, 99);
    weft::segmented_reduce<TypeParam>(
        weft::zip_iterator(values.begin(), weft::counting_iterator<u32>(0)), offsets.begin(),
        {4, count}, weft::zip_iterator(least.begin(), places.begin()), std::tuple(1000, u64{77}),
        weft::minimum<>{});
    EXPECT_EQ(weft::to_vector(least), (std::vector{3, 1000, 1, -1}));
    EXPECT_EQ(weft::to_vector(places), (std::vector<u64>{1, 77, 5, 99}));
}

TYPED_TEST(segments, reduce_gives_floats_the_same_bits_whatever_the_bound) {
    auto values = random_below<float>(many, 1000, 4);
    for (float& x : values)
        x /= 7;
    const auto offsets = offsets_of<int>(uniform_lengths(many, 20'000, 5));
    const std::size_t n = offsets.size() - 1, most = 2'000'000;
    const weft::allocation<TypeParam, float> in(values);
    weft::allocation<TypeParam, int> cuts(offsets);
    cuts.resize(most + 1);
    const weft::result<TypeParam> count(n);
    const auto sums = [&](std::size_t bound) {
        weft::allocation<TypeParam, float> out(bound);
        weft::segmented_reduce<TypeParam>(in.begin(), cuts.begin(), {bound, count}, out.begin(), 0,
                                          std::plus<>{});
        return weft::to_vector(out.subspan(0, n));
    };
    const auto first = sums(most);
    const auto exact = serial_segment_folds(values, offsets, 0.0, std::plus<>{});
    for (std::size_t s = 0; s < n; ++s)
        EXPECT_NEAR(first[s], exact[s], exact[s] * 1e-4);
    EXPECT_TRUE(same(sums(many), first));
}

TYPED_TEST(segments, reduce_finds_any_bad_offset) {
    const auto refuses = [](const std::string& text, const std::vector<int>& offsets) {
        return throws<weft::invalid_argument>("segmented_reduce: " + text, [&] {
            segment_sums<TypeParam>(std::vector(50'000, 1), offsets);
        });
    };
    EXPECT_TRUE(refuses("offsets[0] is -1 and offsets[1] is 2", {-1, 2}));
    EXPECT_TRUE(refuses("offsets[0] is -3 and offsets[1] is -2", {-3, -2}));
    EXPECT_TRUE(refuses("offsets[0] is 5 and offsets[1] is 4", {5, 4, 9}));
    EXPECT_TRUE(refuses("offsets[1] is 2000000000 and", {0, 2'000'000'000, 9}));
    EXPECT_TRUE(refuses("the input has room for 50000 elements", {0, 50'001}));

    std::mt19937 random(6);
    for (const std::size_t mean : {1, 30, 4000}) {
        const auto sound = offsets_of<int>(uniform_lengths(50'000, mean, 7));
        for (int round = 0; round < 12; ++round) {
            auto offsets = sound;
            const std::size_t bad = 1 + random() % (offsets.size() - 2);
            const int by = 1 << round * 2;
            offsets[bad] = round % 2 == 0 ? sound[bad - 1] - by : sound[bad + 1] + by;
            EXPECT_TRUE(refuses("offsets[" + std::to_string(bad - 1 + round % 2) + "]", offsets));
        }
    }
}

TYPED_TEST(segments, reduce_with_a_count_finds_bad_offsets_by_the_next_wait) {
    const weft::allocation<TypeParam, int> values{1, 2, 3};
    weft::allocation<TypeParam, int> offsets{-7, 2, 1, 3}, out(3, 0);
    const auto reduce = [&](std::size_t n) {
        const weft::result<TypeParam> count(n);
        weft::segmented_reduce<TypeParam>(values.begin(), std::as_const(offsets).begin(),
                                          {3, count}, out.begin(), 7, std::plus<>{});
        return weft::to_vector(out);
    };
    EXPECT_EQ(reduce(0), (std::vector{0, 0, 0}));
    offsets.set(0, 0);
    EXPECT_EQ(reduce(1), (std::vector{10, 0, 0}));
    EXPECT_TRUE(throws<weft::invalid_argument>("segmented_reduce: ", [&] { reduce(2); }));
}

TYPED_TEST(segments, reduce_refuses_overlap_too_little_room_and_impure_operators) {
    weft::allocation<TypeParam, int> data{1, 2, 3, 4, 0, 0}, offsets{0, 1, 4};
    const auto reduce = [&](std::size_t n, auto out, auto op) {
        weft::segmented_reduce<TypeParam>(std::as_const(data).begin(),
                                          std::as_const(offsets).begin(), n, out, 0, op);
    };
    const auto refuses = [&](const char* text, std::size_t n, auto out) {
        return throws<weft::invalid_argument>(text, [&] { reduce(n, out, std::plus<>{}); });
    };
    EXPECT_TRUE(refuses("overlaps", 2, data.begin() + 3));
    EXPECT_TRUE(refuses("overlaps", 2, offsets.begin() + 1));
    EXPECT_TRUE(refuses("the output has room for 1", 2, data.begin() + 5));
    EXPECT_TRUE(refuses("offsets has room for 3", 3, data.begin()));
    EXPECT_TRUE(refuses("offsets has room for 3", SIZE_MAX, data.begin()));
    reduce(2, data.begin() + 4, std::plus<>{});
    EXPECT_EQ(weft::to_vector(data), (std::vector{1, 2, 3, 4, 1, 9}));

    weft::allocation<TypeParam, int> cell(1);
    EXPECT_TRUE(throws<weft::invalid_argument>("is not pure", [&] {
        reduce(2, data.begin() + 4, stores_as_it_adds_to_a_segment::on<TypeParam>{cell});
    }));
}

#if !WEFT_HAS_VULKAN || WEFT_HAS_CUDA
struct plain_segment_total {
    double sum;
    short count;
};

struct add_plain_segment_totals {
    WEFT_HD plain_segment_total operator()(plain_segment_total a, plain_segment_total b) {
        return {a.sum + b.sum, static_cast<short>(a.count + b.count)};
    }
};

TYPED_TEST(segments, reduce_takes_plain_types) {
    const weft::allocation<TypeParam, int> offsets{0, 30'000, 30'002};
    weft::allocation<TypeParam, plain_segment_total> out(2);
    weft::segmented_reduce<TypeParam>(weft::constant_iterator(plain_segment_total{0.5, 1}),
                                      offsets.begin(), 2, out.begin(), plain_segment_total{1, 0},
                                      add_plain_segment_totals{});
    const auto totals = weft::to_vector(out);
    EXPECT_EQ(std::pair(totals[0].sum, +totals[0].count), std::pair(15'001.0, 30'000));
    EXPECT_EQ(std::pair(totals[1].sum, +totals[1].count), std::pair(2.0, 2));

    if constexpr (weft::host_system<TypeParam>) {
        const std::vector<std::string> words{"a", "b", "c"};
        const std::vector<int> cuts{0, 2, 2, 3};
        std::vector<std::string> lines(3);
        weft::segmented_reduce<TypeParam>(words.begin(), cuts.begin(), 3, lines.begin(),
                                          std::string(">"), std::plus<>{});
        EXPECT_EQ(lines, (std::vector<std::string>{">ab", ">", ">c"}));
    }
}
#endif

TYPED_TEST(segments, for_each_and_expand_reach_each_element_once) {
    for (const segment_shape& shape : segment_shapes(many)) {
        std::vector<u64> expected(3);
        std::vector<std::size_t> positions;
        for (u64 s = 0; s < shape.lengths.size(); ++s)
            for (u64 rank = 0; rank < shape.lengths[s]; ++rank)
                expected.push_back(s << 32 | (rank + 1)), positions.push_back(s);

        fenced<TypeParam, int> offsets(offsets_of<int>(shape.lengths, 3));
        fenced<TypeParam, u64> notes(std::vector<u64>(expected.size()));
        weft::for_each_in_segments<TypeParam>(offsets.begin(), shape.lengths.size(),
                                              note_segment_visit<TypeParam>{notes.view()});
        EXPECT_TRUE(notes.holds(expected)) << shape.name;

        const weft::allocation<TypeParam, int> counts(
            std::vector<int>(shape.lengths.begin(), shape.lengths.end()));
        EXPECT_TRUE(same(weft::to_vector(weft::expand<TypeParam>(counts.begin(), counts.size())),
                         positions))
            << shape.name;
    }
}

#if WEFT_HAS_VULKAN && !WEFT_HAS_CUDA
template <unsigned Step>
struct counts_in_a_plain_variable {
    weft::pointer<weft::vulkan, u32> out;

    void operator()(const auto& index, const auto&, const auto& rank) const {
        unsigned later = 0;
        weft::if_(rank > 0u, [&] { later += Step; });
        weft::store(out, index, later);
    }
};

TYPED_TEST(segments, for_each_refuses_a_plain_variable_though_it_knows_the_operations) {
    weft::allocation<TypeParam, u32> out(2);
    const weft::allocation<TypeParam, int> offsets{0, 2};
    const auto visit = [&](auto f) {
        weft::for_each_in_segments<TypeParam>(offsets.begin(), 1, f);
    };
    visit(counts_in_a_plain_variable<0>{out});
    for (int round = 0; round < 2; ++round)
        EXPECT_TRUE(throws<weft::invalid_argument>(
            "changes a plain variable", [&] { visit(counts_in_a_plain_variable<1>{out}); }));
}
#endif

#if WEFT_HAS_CUDA
/// Numbers the elements of each segment, and sums those numbers in a graph.
std::vector<int> rank_sums_by_device_lambdas() {
    using weft::cuda;
    const weft::context<cuda> own(0);
    const auto scope = own.make_current();
    const weft::allocation<cuda, int> offsets{0, 3, 3, 7};
    weft::allocation<cuda, int> ranks(7), sums(3);
    const weft::result<cuda> count(3);
    weft::for_each_in_segments<cuda>(
        offsets.begin(), 3,
        [to = ranks.data()] __device__(std::size_t index, std::size_t, std::size_t rank) {
            to[index] = static_cast<int>(rank);
        });

    const cudaStream_t stream = own.native().stream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    weft::segmented_reduce<cuda>(ranks.begin(), offsets.begin(), {3, count}, sums.begin(), 0,
                                 [] __device__(int a, int b) { return a + b; });
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph);
    EXPECT_EQ(cudaGraphLaunch(ready, stream), cudaSuccess);
    const auto found = weft::to_vector(sums);
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
    return found;
}

TYPED_TEST(segments, device_lambdas_serve_and_a_reduction_with_a_count_can_be_captured) {
    EXPECT_EQ(rank_sums_by_device_lambdas(), (std::vector{3, 0, 6}));
}
#endif

TYPED_TEST(segments, for_each_and_expand_check_what_their_sizes_cover) {
    using weft::invalid_argument;
    weft::allocation<TypeParam, int> numbers{1, 2, -1, 2};
    weft::allocation<TypeParam, u64> notes(2, 0);
    const weft::result<TypeParam> one(1);
    const auto visit = [&](weft::size_on<TypeParam> n) {
        weft::for_each_in_segments<TypeParam>(numbers.begin(), n,
                                              note_segment_visit<TypeParam>{notes});
    };
    EXPECT_TRUE(throws<invalid_argument>(
        "for_each_in_segments: offsets[1] is 2 and offsets[2] is -1", [&] { visit(3); }));
    visit({3, one});
    EXPECT_EQ(weft::to_vector(notes), (std::vector<u64>{0, 1}));

    const auto expand = [](auto counts, weft::size_on<TypeParam> n) {
        return weft::to_vector(weft::expand<TypeParam, u8>(counts, n));
    };
    EXPECT_EQ(expand(numbers.begin() + 1, {3, one}), (std::vector<u8>{0, 0}));
    EXPECT_TRUE(throws<invalid_argument>("negative", [&] { expand(numbers.begin() + 2, 2); }));
    const weft::constant_iterator<u64> vast(u64{1} << 60);
    EXPECT_TRUE(throws<invalid_argument>("2^62", [&] { expand(vast, 16); }));
    EXPECT_TRUE(throws<invalid_argument>("257 counts", [&] { expand(vast, 257); }));
}

#if WEFT_HAS_CUDA // the others take minutes for this many
WEFT_SUITE(huge_segments);

TYPED_TEST(huge_segments, reduce_counts_past_32_bits) {
    constexpr u64 n = (u64{1} << 32) + 5;
    weft::allocation<TypeParam, u64> offsets{1, n, n, n + 3}, out(3);
    const auto reduce = [&] {
        weft::segmented_reduce<TypeParam>(weft::counting_iterator<u64>(0), offsets.begin(), 3,
                                          out.begin(), 0, std::plus<>{});
    };
    reduce();
    EXPECT_EQ(weft::to_vector(out), (std::vector<u64>{(n - 1) / 2 * n, 0, 3 * n + 3}));

    offsets.set(3, u64{1} << 41);
    EXPECT_TRUE(throws<weft::invalid_argument>("2^40", reduce));
}
#endif

} // namespace
} // namespace test::segments_test
