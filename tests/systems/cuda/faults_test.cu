// Allocations and kernels that fail on cuda.
#include "support/conformance.hpp"
#include "support/heap_watch.hpp"
#include "support/interrupted_sort.hpp"
#include "support/whole_pipeline.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace test {

using on_cuda = weft::parallel<weft::cuda>;
class cuda_faults : public on_system<weft::cuda> {};

TEST_F(cuda_faults, can_strike_at_any_allocation_of_a_pipeline) {
    const std::vector<u32> in = random_below<u32>(many, 1000, 1);
    expect_to_survive_shortages<weft::context<weft::cuda>>(
        [&] { return whole_pipeline<weft::cuda>(in); });
}

TEST_F(cuda_faults, recovers_when_the_device_is_full) {
    const std::size_t total = on_cuda::capabilities().global_memory_bytes;
    EXPECT_TRUE(throws<weft::out_of_memory>(
        std::to_string(total), [&] { const weft::allocation<weft::cuda, u8> all(total); }));
    EXPECT_EQ(on_cuda::sum(weft::counting_iterator(0u), 100), 4950u);
}

/// How many more kernels the driver finds the memory to load.
std::size_t launches_left = SIZE_MAX;

bool may_launch() {
    if (launches_left == 0) return false;
    --launches_left;
    return true;
}

TEST_F(cuda_faults, leave_every_row_of_a_sort) {
    expect_rows_to_survive<weft::cuda>([](std::size_t spared) { launches_left = spared; },
                                       [] { launches_left = SIZE_MAX; },
                                       [] { return weft::context<weft::cuda>::current(); });
}

/// Ends the process, because a fault ruins its CUDA context.
[[noreturn]] void exit_with_fault_report() {
    on_cuda::fill(weft::pointer<weft::cuda, u32>(nullptr, 10).begin(), 10, 1u);
    const bool reported = throws<weft::device_error>("illegal", on_cuda::synchronize) &&
                          throws<weft::device_error>("illegal", on_cuda::check_errors);
    std::_Exit(reported ? 0 : 1);
}

TEST_F(cuda_faults, reports_a_faulting_kernel) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(exit_with_fault_report(), ::testing::ExitedWithCode(0), "");
}

template <class Allocate>
cudaError_t watched(Allocate allocate) {
    const cudaError_t status = may_allocate() ? allocate() : cudaErrorMemoryAllocation;
    if (status == cudaSuccess) count_alive(1);
    return status;
}

} // namespace test

// The linker's --wrap sends the program's own calls here.
extern "C" {
cudaError_t __real_cudaMallocFromPoolAsync(void**, std::size_t, cudaMemPool_t, cudaStream_t);
cudaError_t __real_cudaFreeAsync(void*, cudaStream_t);
cudaError_t __real_cudaHostAlloc(void**, std::size_t, unsigned);
cudaError_t __real_cudaFreeHost(void*);
cudaError_t __real_cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**);
cudaError_t __real_cudaPeekAtLastError();

cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** arguments) {
    return test::may_launch() ? __real_cudaLaunchKernelExC(config, kernel, arguments)
                              : cudaErrorMemoryAllocation;
}

// CUB asks this after each launch.
cudaError_t __wrap_cudaPeekAtLastError() {
    return test::may_launch() ? __real_cudaPeekAtLastError() : cudaErrorMemoryAllocation;
}

cudaError_t __wrap_cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
    return test::watched([&] { return __real_cudaMallocFromPoolAsync(data, bytes, pool, stream); });
}

cudaError_t __wrap_cudaHostAlloc(void** data, std::size_t bytes, unsigned flags) {
    return test::watched([&] { return __real_cudaHostAlloc(data, bytes, flags); });
}

cudaError_t __wrap_cudaFreeAsync(void* data, cudaStream_t stream) {
    test::count_alive(-1);
    return __real_cudaFreeAsync(data, stream);
}

cudaError_t __wrap_cudaFreeHost(void* data) {
    test::count_alive(-1);
    return __real_cudaFreeHost(data);
}
}
