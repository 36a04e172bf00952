// What kernels tell the host, and what calls tell a profiler.
#pragma once

#include <cuda_runtime.h>

#include <string_view>

namespace weft::detail::cuda_impl {

/// The failed checks and the printed lines of one context.
class reports {
public:
    /// After a wait, with the device selected.
    void deliver() {}
};

/// Lives as long as one call of a primitive, with the device selected.
class reporting_scope {
public:
    reporting_scope(reports&, std::string_view, cudaStream_t) {}
};

} // namespace weft::detail::cuda_impl
