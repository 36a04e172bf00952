#pragma once

#include <cstdint>
#include <string>

namespace weft {

/// What a system offers on its device, at the moment it was asked.
struct capabilities {
    const std::string backend; ///< The system's name.
    const std::string device;  ///< The model of the processor or GPU.

    /// How many elements one instruction works on: 1, a pack or a warp.
    const unsigned lane_width = 1;
    const std::uint64_t global_memory_bytes = 0;
    /// What allocations could still get, including what the context holds in reserve.
    const std::uint64_t free_memory_bytes = 0;

    const bool double_precision = false;    ///< Primitives and functors take `double`.
    const bool long_integers = true;        ///< They take integers of 64 bits.
    const bool runtime_compilation = false; ///< Kernels are compiled while the program runs.

    // What weft::linalg does on the system, whether or not this program uses it.
    const bool dense_linear_algebra = true;           ///< Dense BLAS operations.
    const bool sparse_linear_algebra = true;          ///< CSR products.
    const bool native_factorizations = false;         ///< Dense factorizations, on the device.
    const bool prepared_dense_matrices = true;        ///< Dense handles that keep their storage.
    const bool prepared_sparse_matrices = true;       ///< CSR handles that keep their analysis.
    const bool native_sparse_factorizations = false;  ///< Sparse Cholesky, on the device.
    const bool reusable_sparse_factorizations = true; ///< One analysis serves new values.
    const bool batched_linear_algebra = true;         ///< Many small dense problems in one call.
};

} // namespace weft
