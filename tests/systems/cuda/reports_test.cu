// Checks and prints among several files, contexts, threads and graphs, and the ranges of calls.
#include "other_file.hpp"
#include "support/conformance.hpp"
#include "support/printed.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <string>
#include <thread>
#include <vector>

namespace test {

class cuda_reports : public on_system<weft::cuda> {
protected:
    using par = weft::parallel<weft::cuda>;
    using context = weft::context<weft::cuda>;

    static context on_a_new_stream() { return context(context::current().native().device()); }
};

struct prints_and_checks {
    WEFT_HD void operator()(unsigned i) const {
        if (i == 0) weft::print("replayed");
        weft::check(i == 0, "in a graph");
    }
};

// Host code names no check of these files, so this also shows that nvcc still lists them.
TEST(cuda_senders, are_listed_before_main_even_without_a_device) {
    std::vector<weft::detail::channel> kinds;
    for (const weft::detail::sender* const each : weft::detail::sender::known().all)
        kinds.push_back(each->kind);
    EXPECT_GE(std::ranges::count(kinds, weft::detail::channel::checks), 2);
    EXPECT_GE(std::ranges::count(kinds, weft::detail::channel::lines), 2);
}

TEST_F(cuda_reports, come_from_each_replay_of_a_graph_that_was_the_first_call) {
    const context own = on_a_new_stream();
    const auto scope = own.make_current();
    const cudaStream_t stream = own.native().stream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    par::for_each(2u, prints_and_checks{});
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
    EXPECT_NO_THROW(par::synchronize());
    for (int round = 0; round < 3; ++round) {
        const auto lines = lines_printed_by<weft::cuda>([&] {
            EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
            EXPECT_TRUE(throws<weft::failed_check>("in a graph", par::synchronize));
        });
        EXPECT_EQ(lines, std::vector<std::string>{"replayed"});
    }
    cudaGraphExecDestroy(replay);
    cudaGraphDestroy(graph);
}

TEST_F(cuda_reports, come_from_every_file) {
    par::for_each(10u, checks_one_index{3});
    EXPECT_TRUE(throws<weft::failed_check>("a shared kernel", par::synchronize));
    run_in_other_file(10, {3});
    EXPECT_TRUE(throws<weft::failed_check>("a shared kernel", par::synchronize));
    EXPECT_EQ(lines_printed_by<weft::cuda>([] { print_in_other_file(2); }),
              (std::vector<std::string>{"far 0", "far 1"}));
}

TEST_F(cuda_reports, reach_the_context_that_failed_whoever_waits_first) {
    const context failing = on_a_new_stream(), idle = on_a_new_stream(), done = on_a_new_stream();
    const auto run = [](const context& where, unsigned wrong) {
        const auto scope = where.make_current();
        run_in_other_file(10, {wrong});
        EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    };
    const auto wait_in = [](const context& where) { return [&where] { where.synchronize(); }; };
    run(failing, 3);
    EXPECT_NO_THROW(idle.synchronize());
    EXPECT_TRUE(throws<weft::failed_check>("a shared kernel", wait_in(failing)));

    // Calls that had ended before the failing one began are cleared, but not of their own failure.
    run(done, 10);
    run(failing, 3);
    EXPECT_TRUE(throws<weft::failed_check>("a shared kernel", wait_in(failing)));
    EXPECT_NO_THROW(done.synchronize());
    run(failing, 3);
    run(done, 10);
    EXPECT_NO_THROW(done.synchronize());
    EXPECT_TRUE(throws<weft::failed_check>("a shared kernel", wait_in(failing)));

    // No other context can tell whether the calls on this stream have ended.
    const context busy(context::current().native().device(), cudaStreamPerThread);
    run(busy, 10);
    run(failing, 3);
    EXPECT_TRUE(throws<weft::failed_check>("or another on its device", wait_in(busy)));
    EXPECT_TRUE(throws<weft::failed_check>("a shared kernel", wait_in(failing)));
    for (const context& each : {failing, idle, done, busy})
        EXPECT_NO_THROW(each.synchronize());
}

TEST_F(cuda_reports, of_concurrent_streams_are_each_printed_once) {
    constexpr unsigned threads = 4, rounds = 20, n = 500;
    const auto lines = lines_printed_by<weft::cuda>([] {
        std::vector<std::jthread> all;
        for (unsigned k = 0; k < threads; ++k)
            all.emplace_back([] {
                const auto scope = on_a_new_stream().make_current();
                for (unsigned round = 0; round < rounds; ++round) {
                    print_in_other_file(n);
                    par::synchronize();
                }
            });
    });
    std::vector<std::string> expected;
    for (unsigned i = 0; i < n; ++i)
        expected.insert(expected.end(), threads * rounds, "far " + std::to_string(i));
    std::ranges::sort(expected);
    EXPECT_TRUE(lines == expected) << lines.size() << " lines";
}

/// What this program's stand-in for a profiler has seen on a thread.
thread_local std::string ranges;

TEST_F(cuda_reports, give_a_profiler_a_range_for_each_call) {
    ranges.clear();
    par::for_each(10u, checks_one_index{10});
    par::synchronize();
    EXPECT_EQ(ranges, "[for_each: test::checks_one_index]");
}

int attach_profiler(NvtxGetExportTableFunc_t export_table) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
    const auto replace = [&](int id, auto* function) {
        *table[id] = reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void*>(function));
    };
    replace(
        NVTX_CBID_CORE2_DomainCreateA,
        +[](const char* name) { return std::string(name) == "weft" ? name : nullptr; });
    replace(
        NVTX_CBID_CORE2_DomainRangePushEx, +[](void* domain, const nvtxEventAttributes_t* range) {
            if (domain != nullptr) ranges.append("[").append(range->message.ascii);
            return 0;
        });
    replace(
        NVTX_CBID_CORE2_DomainRangePop, +[](void* domain) {
            if (domain != nullptr) ranges += ']';
            return 0;
        });
    return 1;
}

// NVTX looks here for a profiler that is linked into the program.
const bool has_profiler = (InitializeInjectionNvtx2_fnptr = attach_profiler) != nullptr;

} // namespace test
