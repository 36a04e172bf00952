// What only cuda has: devices, streams, launch shapes and device code.
#include "support/conformance.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"
#include "support/sorting.hpp"

#include <weft/algorithms/gather.hpp>

#include <atomic>
#include <chrono>
#include <functional>
#include <limits>
#include <numeric>
#include <thread>
#include <utility>
#include <vector>

namespace test {

using par = weft::parallel<weft::cuda>;
using context = weft::context<weft::cuda>;
class cuda_system : public on_system<weft::cuda> {};

struct scrambled_float {
    WEFT_HD float operator()(std::size_t i) const {
        return static_cast<float>(static_cast<u32>(i) * 2'654'435'761u >> 12) - 1000;
    }
};

struct is_out_of_place {
    const float* keys;
    const u32* rows;

    WEFT_HD u32 operator()(std::size_t i) const {
        const bool follows =
            i == 0 || std::pair(keys[i - 1], rows[i - 1]) < std::pair(keys[i], rows[i]);
        return follows && keys[i] == scrambled_float{}(rows[i]) ? 0 : 1;
    }
};

using huge_on_cuda = cuda_system;

TEST_F(huge_on_cuda, sorts_floats_in_pieces) {
    constexpr std::size_t bound = (std::size_t{1} << 31) + 100'000, n = bound - 5;
    if (par::capabilities().free_memory_bytes < 18 * bound)
        GTEST_SKIP() << "needs 36 GiB of free memory";
    const weft::counting_iterator<std::size_t> numbers(0);
    weft::allocation<weft::cuda, float> keys(bound);
    weft::allocation<weft::cuda, u32> rows(bound);
    const weft::result<weft::cuda> count(n);
    par::transform(numbers, bound, keys.begin(), scrambled_float{});
    par::transform(weft::counting_iterator(0u), bound, rows.begin(), std::identity{});
    par::sort_by_key(keys.begin(), weft::size_on<weft::cuda>(bound, count), rows.begin());
    EXPECT_EQ(
        par::sum(weft::transform_iterator(numbers, is_out_of_place{keys.data(), rows.data()}), n),
        0u);
    EXPECT_EQ(rows.get(n), n);
}

// The look finds their copies, and leaves them to radix passes.
TEST_F(cuda_system, sorts_many_hashed_ids_that_repeat) {
    const std::vector<u32> ids = random_bits<u32>(100'000, 1);
    std::vector<u32> keys = random_below<u32>(5'000'000, ids.size(), 2);
    for (u32& key : keys)
        key = ids[key];
    expect_serial_sort_by_key<weft::cuda>(keys);
}

TEST_F(cuda_system, ends_contexts_with_queued_frees_while_other_threads_wait) {
    const std::vector<u32> in = random_bits<u32>(10'000, 1);
    const auto work = [&](bool has_own_context) {
        for (int round = 0; round < 100; ++round) {
            const auto scope = (has_own_context ? context(0) : context::current()).make_current();
            const weft::allocation<weft::cuda, u32> values(in);
            EXPECT_TRUE(weft::to_vector(values) == in);
        }
    };
    std::vector<std::jthread> threads;
    for (const bool has_own_context : {false, false, true, true})
        threads.emplace_back(work, has_own_context);
}

TEST_F(cuda_system, keeps_a_per_thread_stream_to_its_thread) {
    const context own(0, cudaStreamPerThread);
    const auto sum = [&] {
        const auto scope = own.make_current();
        return par::sum(weft::counting_iterator(0u), 100);
    };
    EXPECT_EQ(sum(), 4950u);
    std::thread([&] {
        EXPECT_TRUE(throws<weft::invalid_argument>("give each its own", sum));
    }).join();
}

std::vector<u32> grid_seen(weft::launch shape) {
    weft::allocation<weft::cuda, u32> seen(2);
    par::for_each(
        1,
        [out = seen.view()] __device__(int) {
            out[0] = gridDim.x;
            out[1] = blockDim.x;
        },
        shape);
    return weft::to_vector(seen);
}

TEST_F(cuda_system, launches_a_device_lambda_in_the_shape_asked_for) {
    EXPECT_EQ(grid_seen({5, 96}), (std::vector<u32>{5, 96}));
    EXPECT_TRUE(throws<weft::invalid_argument>("at most 1024", [] { grid_seen({1, 2048}); }));
    EXPECT_EQ(grid_seen({1, 1}), (std::vector<u32>{1, 1}));
}

u32 sum_of_even_squares(u32 n) {
    weft::allocation<weft::cuda, u32> squares(n), even(n);
    par::transform(weft::counting_iterator(0u), n, squares.begin(),
                   [] WEFT_LAMBDA(u32 x) { return x * x; });
    const std::size_t kept =
        par::copy_if(squares.begin(), n, even.begin(), [] __device__(u32 x) { return x % 2 == 0; });
    return par::reduce(even.begin(), kept, 0u, [] __device__(u32 a, u32 b) { return a + b; });
}

TEST_F(cuda_system, takes_device_lambdas_as_functions_predicates_and_operators) {
    EXPECT_EQ(sum_of_even_squares(7), 4u + 16 + 36);
}

struct wide_total {
    u32 parts[37];

    WEFT_HD friend wide_total operator+(wide_total a, const wide_total& b) {
        for (int k = 0; k < 37; ++k)
            a.parts[k] += b.parts[k];
        return a;
    }
};

/// The sizes around a slice and a tile, for a pass that keeps `bytes` of each element.
std::vector<std::size_t> tile_edges(std::size_t bytes) {
    const auto shape = weft::detail::cuda_impl::tuning::tile_shape_for(bytes);
    const std::size_t slice = std::size_t{32} * shape.items, tile = slice * shape.warps;
    return {slice - 1, slice, slice + 1, tile - 1, tile, tile + 1, 33 * tile, 65 * tile + slice};
}

template <class T>
void expect_passes_at_edges(std::size_t margin) {
    const std::plus<> add;
    for (const std::size_t bytes : {sizeof(T), sizeof(T) + 2, 2 * sizeof(T) + 2})
        for (const std::size_t n : tile_edges(bytes)) {
            const std::vector<T> values = random_below<T>(n, 3, n);
            const auto [keys, sums] = serial::reduce_by_key(values, values, add);
            fenced<weft::cuda, T> in(values, margin), scanned(n), kept(n), out_keys(n), out_sums(n);
            par::inclusive_scan(in.begin(), n, scanned.begin(), add);
            par::copy_if(in.begin(), n, kept.begin(), std::identity{});
            par::reduce_by_key(in.begin(), in.end(), in.begin(), out_keys.begin(), out_sums.begin(),
                               add);
            EXPECT_TRUE(scanned.holds(serial::inclusive_scan<T>(values, add))) << n;
            EXPECT_TRUE(kept.holds(serial::copy_if(values, std::identity{}))) << n;
            EXPECT_TRUE(out_keys.holds(keys)) << n;
            EXPECT_TRUE(out_sums.holds(sums)) << n;
        }
}

TEST_F(cuda_system, looks_back_at_the_edges_of_tiles_and_any_alignment) {
    for (const std::size_t margin : {16, 17, 31}) {
        expect_passes_at_edges<u8>(margin);
        expect_passes_at_edges<u32>(margin);
    }
}

TEST_F(cuda_system, scans_a_large_struct) {
    const std::vector<wide_total> in = random_bits<wide_total>(20'001, 1);
    fenced<weft::cuda, wide_total> data(in);
    par::inclusive_scan(data.begin(), in.size(), data.begin(), std::plus<>{});
    EXPECT_TRUE(data.holds(serial::inclusive_scan<wide_total>(in, std::plus<>{})));
}

TEST_F(cuda_system, queues_on_the_users_stream_without_waiting) {
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    {
        const context own(context::current().native().device(), stream);
        const auto scope = own.make_current();
        EXPECT_EQ(own.native().stream(), stream);
        weft::allocation<weft::cuda, u32> values(many);
        const auto work = [&](u32 value) {
            par::fill(values.begin(), many, value);
            par::inclusive_scan(values.begin(), many, values.begin(), std::plus<>{});
        };
        work(1); // loading a kernel may wait

        // While this gate blocks the stream, a call that waited would never return.
        std::atomic<bool> open{false};
        const auto gate = [](void* flag) { static_cast<std::atomic<bool>*>(flag)->wait(false); };
        ASSERT_EQ(cudaLaunchHostFunc(stream, gate, &open), cudaSuccess);
        work(2);
        par::check_errors();
        u32 last = 0;
        EXPECT_EQ(cudaMemcpy(&last, values.data() + many - 1, sizeof last, cudaMemcpyDeviceToHost),
                  cudaSuccess);
        EXPECT_NE(last, 2 * many);
        open = true;
        open.notify_all();
        EXPECT_EQ(weft::to_vector(values).back(), 2 * many);
    }
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(cuda_system, a_context_on_a_device_has_a_stream_of_its_own) {
    const context own(0);
    const auto scope = own.make_current();
    EXPECT_NE(own.native().stream(), cudaStreamLegacy);
    EXPECT_EQ(par::sum(weft::counting_iterator(0u), 100), 4950u);
    EXPECT_TRUE(throws<weft::unavailable>("no device \"99\", only 0 (", [] { context(99); }));
}

TEST_F(cuda_system, free_memory_follows_allocations) {
    const std::uint64_t before = par::capabilities().free_memory_bytes;
    const weft::allocation<weft::cuda, u8> gigabyte(std::size_t{1} << 30);
    EXPECT_LE(par::capabilities().free_memory_bytes, before - (std::size_t{1} << 29));
}

/// Its second word is padding, which a scan never uses.
struct since_mark {
    bool marked;
    u64 count;
};

struct count_since_mark {
    WEFT_HD since_mark operator()(since_mark a, since_mark b) const {
        return {a.marked || b.marked, b.marked ? b.count : a.count + b.count};
    }
};

TEST_F(cuda_system, reads_a_status_whole_even_if_part_of_it_is_padding) {
    constexpr std::size_t n = 3'000'001, period = 1009;
    std::vector<since_mark> elements(n);
    for (std::size_t i = 0; i < n; ++i)
        elements[i] = {i % period == 0, 1};
    weft::allocation<weft::cuda, since_mark> scanned(elements);
    par::inclusive_scan(scanned.begin(), n, scanned.begin(), count_since_mark{});
    elements = weft::to_vector(scanned);
    for (std::size_t i = 0; i < n; ++i)
        ASSERT_EQ(elements[i].count, i % period + 1) << i;
}

/// Its conversion is not `constexpr`.
struct boxed {
    int value;

    boxed() = default;
    WEFT_HD boxed(int x) : value(x) {}
};

TEST_F(cuda_system, converts_each_field_of_a_row_that_it_writes) {
    const weft::allocation<weft::cuda, int> in{1, 2};
    weft::allocation<weft::cuda, boxed> boxes(2, boxed(0));
    weft::allocation<weft::cuda, int> plain(2, 0);
    const weft::zip_iterator from(in.begin(), in.begin());
    const weft::zip_iterator to(boxes.begin(), plain.begin());
    par::transform(from, 2, to, std::identity{});
    EXPECT_EQ(boxes.get(1).value, 2);
    weft::gather<weft::cuda>(weft::constant_iterator(0), 2, from, to);
    EXPECT_EQ(boxes.get(1).value, 1);
    EXPECT_EQ(weft::to_vector(plain), (std::vector{1, 1}));
}

// Its old memory is freed in the owner's stream, while the current one may still be using it.
TEST_F(cuda_system, waits_before_it_grows_the_scratch_of_another_context) {
    weft::allocation<weft::cuda, u8> scratch;
    {
        const auto scope = context(0).make_current();
        scratch.resize(1);
        scratch.resize(0);
    }
    const context other(0);
    const auto scope = other.make_current();
    static std::atomic<bool> done;
    done = false;
    const auto slow_work = [](void*) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        done = true;
    };
    ASSERT_EQ(cudaLaunchHostFunc(other.native().stream(), slow_work, nullptr), cudaSuccess);
    scratch.resize(many);
    EXPECT_TRUE(done);
    EXPECT_FALSE(scratch.context() == other);
    EXPECT_EQ(par::sum(weft::constant_iterator(1u), many, scratch), many);
}

} // namespace test
