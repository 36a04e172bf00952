// Groups on cuda: a group is a block, and a subgroup a warp.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/atomics.hpp>
#include <weft/lanes/debug.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/lanes/trust.hpp>
#include <weft/systems/common/shared_layout.hpp>
#include <weft/systems/cuda/call.hpp>
#include <weft/systems/cuda/slice.hpp>
#include <weft/systems/cuda/warp.hpp>

#include <cuda/atomic>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace weft::detail::cuda_impl {

template <unsigned Size, bool Checks>
struct block_threads {
    using system = cuda;
    using engine = void;
    template <class T>
    using cells = T*;

    static constexpr bool wraps_lanes = true;

    bool has_missed_some = false;

    __device__ static unsigned thread() {
        __builtin_assume(threadIdx.x < Size);
        return threadIdx.x;
    }
    __device__ static unsigned index() { return blockIdx.x; }
    __device__ static unsigned count() { return gridDim.x; }
    __device__ static constexpr unsigned subgroup_size() { return warp_size; }

    /// A barrier does not wait for threads that have ended. So if some pass fewer barriers than
    /// others, a count of the arrivals falls short in the end.
    __device__ void barrier(int) {
        if (!Checks) return __syncthreads();
        unsigned arrived;
        asm volatile("barrier.red.popc.u32 %0, 0, 1;" : "=r"(arrived) : : "memory");
        has_missed_some |= arrived != Size;
    }

    __device__ static void refuse_staging() {
        if constexpr (Checks) weft::check(false, WEFT_SMALL_STAGING);
        asm volatile("exit;");
    }

    __device__ static unsigned ballot(bool condition) {
        return __ballot_sync(whole_warp, condition);
    }

    template <class T>
    __device__ static T shuffle(T x, unsigned source) {
        return from_lane(x, source);
    }

    template <class T>
    __device__ static T* scratch(unsigned) {
        __shared__ shared_room<T, Size / warp_size> room;
        return &room[0];
    }

    /// The intrinsic names shared memory, where `atomic_ref` takes a generic address. It also adds
    /// the ones of a whole warp at once.
    template <class Op, class T, class... Operands>
    __device__ static T atomic(Op op, T* first, unsigned index, Operands... operands) {
        if constexpr (std::same_as<Op, op::atomic_add> && one_of<T, int, unsigned, float, double>)
            return atomicAdd(first + index, operands...);
        else
            return op(first[index], operands...);
    }
};

/// Without a least number of blocks, the assembler saves registers where it should overlap loads,
/// which costs the N-body step a quarter on a small grid.
template <unsigned Size, unsigned Blocks, class F, class... T>
__global__ __launch_bounds__(Size, Blocks) void group_kernel(F f, placed_array<T>... arrays) {
    extern __shared__ __align__(shared_layout::alignment) std::byte memory[];
    using block = block_threads<Size, !trusted_kernel<F>>;
    follow_earlier_work();
    block threads;
    f(group<Size, block>(threads), arrays.template in<block>(memory)...);
    if constexpr (!trusted_kernel<F>) weft::check(!threads.has_missed_some, WEFT_DIVERGENT_BARRIER);
}

inline std::size_t most_shared_bytes() {
    int bytes = 0;
    check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                      current_driver<cuda>().device()),
               "reading a limit");
    return static_cast<std::size_t>(bytes);
}

inline group_limits do_limits_of_groups(on<cuda>) {
    return {1024, most_shared_bytes() - group_scratch_bytes};
}

/// A kernel must ask for more than 48 KB, its static arrays included.
template <auto kernel>
void allow_shared_bytes(const cuda_call& call, std::size_t bytes) {
    const std::size_t fixed = call.facts_of<kernel>().static_shared_bytes;
    if (fixed + bytes <= std::size_t{48} << 10) return;
    const std::size_t most = most_shared_bytes();
    if (fixed + bytes > most)
        throw invalid_argument(message("for_each_group: ", fixed + bytes, " bytes of shared ",
                                       "memory with that of cooperative calls, but cuda has ",
                                       most));
    call.check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(most - fixed)));
}

/// The kernel takes so few registers that `Blocks` share a multiprocessor.
template <unsigned Size, unsigned Blocks, class F, class... T>
void launch_groups(std::string_view name, unsigned count, const F& f, shared<T>... arrays) {
    const cuda_call call(name, cuda_call::capturable{});
    shared_layout layout;
    const std::tuple<placed_array<T>...> placed{layout.place(arrays)...};
    allow_shared_bytes<group_kernel<Size, Blocks, F, T...>>(call, layout.bytes);
    std::apply(
        [&](placed_array<T>... array) {
            call.launch<group_kernel<Size, Blocks, F, T...>>({count, Size, layout.bytes}, f,
                                                             array...);
        },
        placed);
}

template <unsigned Size, class F, class... T>
void do_for_each_group(on<cuda>, unsigned count, const F& f, shared<T>... arrays) {
    launch_groups<Size, 1>("for_each_group", count, f, arrays...);
}

} // namespace weft::detail::cuda_impl
