// Calls that are captured into CUDA graphs.
#include "support/conformance.hpp"
#include "support/counted.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"
#include "support/serial.hpp"

#include <functional>
#include <limits>
#include <vector>

namespace test {

using par = weft::parallel<weft::cuda>;
using context = weft::context<weft::cuda>;
class cuda_graphs : public on_system<weft::cuda> {};

struct add_one {
    __device__ u32 operator()(u32 x) const { return x + 1; }
};

/// A graph of what `queue` does in the current context.
class graph_of {
public:
    explicit graph_of(const std::function<void()>& queue) {
        EXPECT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
        EXPECT_NO_THROW(queue());
        cudaGraph_t graph = nullptr;
        EXPECT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
        EXPECT_EQ(cudaGraphInstantiate(&ready_, graph), cudaSuccess);
        cudaGraphDestroy(graph);
    }
    graph_of(const graph_of&) = delete;
    graph_of& operator=(const graph_of&) = delete;
    ~graph_of() { cudaGraphExecDestroy(ready_); }

    void operator()() const { EXPECT_EQ(cudaGraphLaunch(ready_, stream_), cudaSuccess); }

private:
    cudaStream_t stream_ = context::current().native().stream();
    cudaGraphExec_t ready_ = nullptr;
};

TEST_F(cuda_graphs, refuses_to_wait_or_allocate_during_a_capture_and_leaves_it_intact) {
    const context standard = context::current(), own(0);
    const auto scope = own.make_current();
    weft::allocation<weft::cuda, u32> values(many, 0), freed(many);
    const weft::result<weft::cuda> count(1);
    const auto first = values.begin();
    const auto refused = [](const auto& call) {
        return throws<weft::invalid_argument>("capturing a CUDA graph", call);
    };
    const graph_of graph([&] {
        par::transform(first, many, first, add_one{});
        EXPECT_TRUE(refused([&] { par::sum(first, many); }));
        EXPECT_TRUE(refused([&] { par::copy_if(first, many, first, is_odd{}); }));
        EXPECT_TRUE(refused([&] { count.get(); }));
        EXPECT_TRUE(refused([&] { values.resize(2 * many); }));
        EXPECT_TRUE(refused([&] {
            const auto legacy = standard.make_current();
            par::inclusive_scan(first, 10, first, std::plus{});
        }));
        freed = {};
        par::check_errors();
    });
    for (int k = 0; k < 3; ++k)
        graph();
    EXPECT_EQ(par::sum(first, many), 3 * many);
}

template <class Key>
void expect_chain_to_replay(std::size_t n) {
    const context own(0);
    const auto scope = own.make_current();
    tally_chain<weft::cuda, Key> chain(n);
    const graph_of graph([&] { chain.queue(); });
    EXPECT_EQ(own.scratch_pool().idle_bytes(), 0u);
    for (const u64 values : {1000, 1, 100'000, 2}) {
        chain.expect_right(values, graph);
        chain.expect_right(values + 1, [&] { chain.queue(); });
        own.trim();
    }
}

TEST_F(cuda_graphs, replays_a_chain_on_new_data_with_memory_of_the_graphs_own) {
    expect_chain_to_replay<u32>(many);
    expect_chain_to_replay<float>(many);
    expect_chain_to_replay<float>(100);
}

TEST_F(cuda_graphs, reports_an_overflow_in_a_graph_after_each_launch) {
    const auto scope = context(0).make_current();
    weft::allocation<weft::cuda, u32> in(100, 0), out(10);
    weft::result<weft::cuda> count;
    const graph_of graph([&] { par::copy_if(in.begin(), 100, out.begin(), is_odd{}, count); });
    for (const std::size_t odd : {11, 10, 100}) {
        par::fill(in.begin(), 100, 0);
        par::fill(in.begin(), odd, 1);
        graph();
        EXPECT_EQ(throws<weft::invalid_argument>("room", par::synchronize), odd > 10);
    }
}

// Outside a capture, a sort of this size waits to look at its keys.
TEST_F(cuda_graphs, captures_a_large_sort) {
    const auto scope = context(0).make_current();
    std::vector<float> in = random_below<float>(5'000'000, 1000, 1);
    in[5] = -std::numeric_limits<float>::quiet_NaN();
    weft::allocation<weft::cuda, float> captured(in), direct(in);
    weft::allocation<weft::cuda, float> temp_keys;
    weft::allocation<weft::cuda, u8> scratch;
    const graph_of graph([&] { par::sort(captured, temp_keys, scratch); });
    EXPECT_EQ(temp_keys.size() + scratch.size(), 0u);
    graph();
    par::sort(direct);
    in = permuted(in, sorted_positions(in));
    EXPECT_TRUE(same(weft::to_vector(captured), in));
    EXPECT_TRUE(same(weft::to_vector(direct), in));
}

} // namespace test
