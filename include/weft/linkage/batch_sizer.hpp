#pragma once

#include <weft/linkage/base.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace weft::linkage {

/// Fits batches of pairs to a budget, so that memory does not grow with the candidates.
struct batch_sizer {
    /// The bytes of one batch; 0 for half of the free memory, but 64 MiB at most on the host.
    std::uint64_t budget = 0;
    /// More links than this are refused; 0 for as many as the free memory can cluster.
    std::uint64_t max_links = 0;

    template <class System>
    std::size_t batch_size(std::size_t bytes_per_pair) const {
        // Larger batches are no faster: on the host they would leave the cache.
        constexpr std::uint64_t enough = host_system<System> ? 1 << 17 : 1 << 25;
        constexpr std::uint64_t most_bytes = host_system<System> ? 64 << 20 : INT32_MAX;
        const std::uint64_t bytes =
            budget != 0
                ? budget
                : std::min(parallel<System>::capabilities().free_memory_bytes / 2, most_bytes);
        if (bytes < bytes_per_pair)
            throw invalid_argument(detail::message("a budget of ", bytes,
                                                   " bytes has no room for one pair, which takes ",
                                                   bytes_per_pair));
        return std::min({bytes / bytes_per_pair, INT32_MAX / bytes_per_pair, enough});
    }

    template <class System>
    std::uint64_t link_limit() const {
        constexpr std::uint64_t bytes_per_link = 128, most = 1 << 28;
        return max_links != 0
                   ? max_links
                   : std::min(parallel<System>::capabilities().free_memory_bytes / bytes_per_link,
                              most);
    }
};

} // namespace weft::linkage
