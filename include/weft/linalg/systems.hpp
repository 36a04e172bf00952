// The numerical work of each system in this translation unit.
//
// A system overloads `dot`, `norm`, `scale`, `axpy`, `multiply` and `solve_triangle` on its
// `matrices`, and specialises `sparse_plan`. One that factorizes also has `factor_cholesky`,
// `factor_lu`, `solve_lu`, `factor_qr` and `apply_q_transposed`. They get checked operands that are
// not empty, and factors other than zero. `multiply` writes by columns, as do the factorizations.
#pragma once

#include <weft/core/config.hpp>
#include <weft/linalg/host/blas.hpp>
#include <weft/linalg/host/lapack.hpp>
#include <weft/linalg/host/qr.hpp>
#include <weft/linalg/host/sparse.hpp>

#if WEFT_HAS_CUDA
#include <weft/linalg/cuda/blas.hpp>
#include <weft/linalg/cuda/solver.hpp>
#include <weft/linalg/cuda/sparse.hpp>
#endif
#if WEFT_HAS_VULKAN
#include <weft/linalg/vulkan/product.hpp>
#include <weft/linalg/vulkan/sparse.hpp>
#include <weft/linalg/vulkan/triangle.hpp>
#include <weft/linalg/vulkan/vectors.hpp>
#endif

#include <concepts>
#include <type_traits>

namespace weft::linalg::detail {

/// Where a system's dense factorizations run.
template <class System>
using factoring_system = std::conditional_t<std::same_as<System, vulkan>, cpu, System>;

} // namespace weft::linalg::detail
