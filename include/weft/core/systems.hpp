// The tags that name the systems.
#pragma once

#include <concepts>
#include <string_view>

namespace weft {

namespace detail {
struct any_width_lanes;
}

/// Portable scalar C++ on TBB threads.
struct cpu {
    static constexpr std::string_view name = "cpu";
    static constexpr bool host_memory = true;
};

/// 256-bit vector code on TBB threads, for x86-64 processors that have AVX2.
struct avx2 {
    static constexpr std::string_view name = "avx2";
    static constexpr bool host_memory = true;
    using lanes = detail::any_width_lanes;
};

/// NVIDIA GPUs. Only files that nvcc compiles can use it.
struct cuda {
    static constexpr std::string_view name = "cuda";
    static constexpr bool host_memory = false;
};

/// A system whose memory is the host's own.
template <class System>
concept host_system = System::host_memory;

namespace detail {

/// The first argument of every function that a system implements. Calls find the system's
/// overload through it, wherever in `weft::detail` and however late that was declared.
template <class System>
struct on {};

template <class...>
inline constexpr bool never = false;

template <class T, class... Candidates>
concept one_of = (std::same_as<T, Candidates> || ...);

} // namespace detail
} // namespace weft
