// The systems of this translation unit.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/cpu/system.hpp>

#if WEFT_HAS_AVX2
#include <weft/systems/avx2/system.hpp>
#endif
#if WEFT_HAS_CUDA
#include <weft/systems/cuda/system.hpp>
#endif
#if WEFT_HAS_VULKAN
#include <weft/systems/vulkan/system.hpp>
#endif

#include <string_view>

// What depends on the set of systems lives in an inline namespace with this name, so that files
// built with different sets link together.
#if WEFT_HAS_CUDA && WEFT_HAS_VULKAN
#define WEFT_SYSTEM_SET host_cuda_and_vulkan
#elif WEFT_HAS_CUDA
#define WEFT_SYSTEM_SET host_and_cuda
#elif WEFT_HAS_VULKAN
#define WEFT_SYSTEM_SET host_and_vulkan
#else
#define WEFT_SYSTEM_SET host_only
#endif

namespace weft::detail {

template <class... Systems>
struct system_list {};

/// Every system, fastest first.
using all_systems = system_list<cuda, vulkan, avx2, cpu>;

inline namespace WEFT_SYSTEM_SET {

/// Why this file cannot use a system on any machine; empty if it can.
template <class System>
inline constexpr std::string_view why_not_built = "";

#if !WEFT_HAS_CUDA
template <>
inline constexpr std::string_view why_not_built<cuda> =
    "this program was built without it (compile with nvcc and link the target weft::cuda)";
#endif
#if !WEFT_HAS_VULKAN
template <>
inline constexpr std::string_view why_not_built<vulkan> =
    "this program was built without it (link the target weft::vulkan)";
#endif
#if !WEFT_HAS_AVX2
template <>
inline constexpr std::string_view why_not_built<avx2> = "this program was not built for x86-64";
#endif

/// Calls `f(System{})` for each system that this file is built with.
template <class F>
void for_each_built_system(const F& f) {
    const auto if_built = [&]<class System>(System system) {
        if constexpr (why_not_built<System>.empty()) f(system);
    };
    [&]<class... Systems>(system_list<Systems...>) { (if_built(Systems{}), ...); }(all_systems{});
}

} // namespace WEFT_SYSTEM_SET
} // namespace weft::detail
