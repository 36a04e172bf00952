// cuda on machines that are not at hand, through a mock of the runtime, and beside the user's
// calls.
#include "support/conformance.hpp"
#include "support/whole_pipeline.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

namespace test {

struct mocked_machine {
    /// Device 1 is then device 0 under another number.
    bool has_twin = false;
    bool has_pools = true;
    int copies_between_devices = 0;
    std::vector<int> chosen_devices;

    int real(int device) const { return has_twin ? 0 : device; }
} machine;

class cuda_machines : public on_system<weft::cuda> {
protected:
    using par = weft::parallel<weft::cuda>;
    using context = weft::context<weft::cuda>;

    ~cuda_machines() override { machine = {}; }

    const std::vector<u32> in = random_below<u32>(many, 1000, 1);
};

TEST_F(cuda_machines, copy_between_two_devices_goes_through_the_host) {
    const weft::allocation<weft::cuda, u32> first(in);
    machine.has_twin = true;
    const auto scope = context(1).make_current();
    weft::allocation<weft::cuda, u32> second(in.size());
    weft::copy(first, second);
    EXPECT_EQ(machine.copies_between_devices, 0);
    EXPECT_TRUE(same(weft::to_vector(second), in));
}

TEST_F(cuda_machines, a_new_thread_starts_only_the_device_of_its_context) {
    machine.has_twin = true;
    std::thread([] {
        const auto scope = context(1).make_current();
        EXPECT_EQ(par::sum(weft::counting_iterator(0u), 100), 4950u);
    }).join();
    EXPECT_GT(std::ranges::count(machine.chosen_devices, 1), 0);
    EXPECT_EQ(std::ranges::count(machine.chosen_devices, 0), 0);
}

TEST_F(cuda_machines, ranks_take_the_devices_in_turn) {
    machine.has_twin = true;
    for (int turn = 0; turn < 3; ++turn) {
        weft::detail::gpu_turn = turn;
        machine.chosen_devices.clear();
        std::thread([turn] {
            const auto scope = context().make_current();
            EXPECT_EQ(context::current().native().device(), turn % 2);
            EXPECT_EQ(par::sum(weft::counting_iterator(0u), 100), 4950u);
        }).join();
        EXPECT_EQ(std::ranges::count(machine.chosen_devices, 1 - turn % 2), 0);
    }
    weft::detail::gpu_turn = -1;
}

TEST_F(cuda_machines, a_device_without_pools_runs_a_whole_pipeline) {
    const auto usual = whole_pipeline<weft::cuda>(in);
    machine.has_pools = false;
    const context own(0);
    const auto scope = own.make_current();
    EXPECT_TRUE(whole_pipeline<weft::cuda>(in) == usual);
    own.trim();
    EXPECT_GT(par::capabilities().free_memory_bytes, 0u);
}

TEST_F(cuda_machines, an_error_of_the_users_own_is_not_reported) {
    const auto fail = [] {
        void* data = nullptr;
        EXPECT_EQ(cudaMalloc(&data, SIZE_MAX / 2), cudaErrorMemoryAllocation);
    };
    fail();
    EXPECT_EQ(par::sum(weft::counting_iterator(0u), 100), 4950u);
    par::check_errors();
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);

    fail();
    weft::allocation<weft::cuda, u16> narrow(random_below<u16>(many, 1000, 1)); // CUB sorts these
    par::sort(narrow);
    EXPECT_TRUE(std::ranges::is_sorted(weft::to_vector(narrow)));
    cudaGetLastError();
}

bool is_on_a_device(const void* data) {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, data);
    return attributes.type == cudaMemoryTypeDevice;
}

} // namespace test

#if CUDART_VERSION < 13000
#define __real_cudaGetDeviceProperties __real_cudaGetDeviceProperties_v2
#define __wrap_cudaGetDeviceProperties __wrap_cudaGetDeviceProperties_v2
#endif

// The linker's --wrap sends the program's own calls here.
extern "C" {
cudaError_t __real_cudaGetDeviceCount(int*);
cudaError_t __real_cudaSetDevice(int);
cudaError_t __real_cudaGetDeviceProperties(cudaDeviceProp*, int);
cudaError_t __real_cudaDeviceGetAttribute(int*, cudaDeviceAttr, int);
cudaError_t __real_cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*);
cudaError_t __real_cudaMemcpyAsync(void*, const void*, std::size_t, cudaMemcpyKind, cudaStream_t);

cudaError_t __wrap_cudaGetDeviceCount(int* count) {
    const cudaError_t status = __real_cudaGetDeviceCount(count);
    if (test::machine.has_twin) *count = 2;
    return status;
}

cudaError_t __wrap_cudaSetDevice(int device) {
    if (test::machine.has_twin) test::machine.chosen_devices.push_back(device);
    return __real_cudaSetDevice(test::machine.real(device));
}

cudaError_t __wrap_cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return __real_cudaGetDeviceProperties(properties, test::machine.real(device));
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int device) {
    const cudaError_t status =
        __real_cudaDeviceGetAttribute(value, which, test::machine.real(device));
    if (which == cudaDevAttrMemoryPoolsSupported && !test::machine.has_pools) *value = 0;
    return status;
}

cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* wanted) {
    if (!test::machine.has_pools) return cudaErrorNotSupported;
    cudaMemPoolProps properties = *wanted;
    properties.location.id = test::machine.real(wanted->location.id);
    return __real_cudaMemPoolCreate(pool, &properties);
}

cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    if (test::machine.has_twin && test::is_on_a_device(to) && test::is_on_a_device(from))
        ++test::machine.copies_between_devices;
    return __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
}
}
