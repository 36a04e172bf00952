// A machine with more threads than OpenBLAS has buffers.
#include <weft/linalg/host/blas.hpp>

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

namespace {

TEST(blas_callers, stay_few_on_many_threads_and_in_nested_calls) {
    constexpr int threads = 200, matrices = 50, slices = 20;
    const tbb::global_control many(tbb::global_control::max_allowed_parallelism, threads);
    const weft::context<weft::cpu> wide(threads);
    const auto scope = wide.make_current();
    std::mutex guard;
    int inside = 0, most = 0, calls = 0;
    const auto call = [&](std::size_t) {
        std::unique_lock held(guard);
        most = std::max(most, ++inside);
        held.unlock();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        held.lock();
        --inside;
        ++calls;
    };
    using namespace weft::linalg::detail;
    for_each_matrix<weft::cpu>(matrices, 1,
                               [&](int) { for_each_blas_call<weft::cpu>(slices, call); });
    EXPECT_EQ(calls, matrices * slices);
    EXPECT_LE(most, most_blas_callers);
}

} // namespace
