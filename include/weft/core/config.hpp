// What this translation unit is built with, and the attributes that portable code carries.
#pragma once

#if defined(__x86_64__)
#define WEFT_HAS_AVX2 1
#else
#define WEFT_HAS_AVX2 0
#endif

#if defined(WEFT_WITH_CUDA) && defined(__CUDACC__)
#define WEFT_HAS_CUDA 1
#else
#define WEFT_HAS_CUDA 0
#endif

#ifdef WEFT_WITH_VULKAN
#define WEFT_HAS_VULKAN 1
#else
#define WEFT_HAS_VULKAN 0
#endif

// Without the flag, a call to std::plus in device code is only a warning, and an empty kernel.
#if WEFT_HAS_CUDA && !defined(__CUDACC_RELAXED_CONSTEXPR__)
#error "weft's cuda system needs nvcc's --expt-relaxed-constexpr; the target weft::cuda adds it"
#endif

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#warning                                                                                           \
    "with -ffast-math or -ffinite-math-only, weft's systems disagree on NaNs and infinities: add -fno-finite-math-only"
#endif

/// WEFT_HD marks a function that a portable functor is, or calls.
#if defined(__CUDACC__)
#define WEFT_HD __host__ __device__
#elif defined(__clang__) && defined(__OPTIMIZE__)
// Clang's `flatten` reaches one call deep, so each function on the way to an AVX2 kernel needs it.
#define WEFT_HD __attribute__((always_inline, flatten))
#else
#define WEFT_HD
#endif

/// WEFT_LAMBDA does the same for a lambda: `[=] WEFT_LAMBDA(int i) { ... }`.
#if defined(__CUDACC__)
#define WEFT_LAMBDA __host__ __device__
#else
#define WEFT_LAMBDA
#endif

// WEFT_INLINE is WEFT_HD for a function that calls AVX2 code directly. Flattening it would pull
// that code into callers that are not compiled for AVX2.
#if defined(__clang__) && defined(__OPTIMIZE__) && !defined(__CUDACC__)
#define WEFT_INLINE __attribute__((always_inline))
#else
#define WEFT_INLINE WEFT_HD
#endif

// Stands before a WEFT_HD template that is also instantiated with types that only the host has.
#if defined(__NVCC__)
#define WEFT_HOST_CALLS_ALLOWED _Pragma("nv_exec_check_disable")
#else
#define WEFT_HOST_CALLS_ALLOWED
#endif
