// cuBLAS, cuSPARSE and cuSOLVER, called directly, with their descriptors and storage ready.
#pragma once

#include "problems.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace bench {

template <class T>
class cuda_libraries {
public:
    using column = weft::allocation<weft::cuda, T>;

    cuda_libraries() {
        check(cublasCreate(&blas_));
        check(cusparseCreate(&sparse_));
        check(cusolverDnCreate(&solver_));
    }
    cuda_libraries(const cuda_libraries&) = delete;
    cuda_libraries& operator=(const cuda_libraries&) = delete;
    ~cuda_libraries() {
        cublasDestroy(blas_);
        cusparseDestroy(sparse_);
        cusolverDnDestroy(solver_);
    }

    T dot(int n, const T* x, const T* y) {
        T result = 0;
        check(of(cublasSdot, cublasDdot)(blas_, n, x, 1, y, 1, &result));
        return result;
    }

    T norm(int n, const T* x) {
        T result = 0;
        check(of(cublasSnrm2, cublasDnrm2)(blas_, n, x, 1, &result));
        return result;
    }

    void scale(int n, T alpha, T* x) {
        check(of(cublasSscal, cublasDscal)(blas_, n, &alpha, x, 1));
    }
    void axpy(int n, T alpha, const T* x, T* y) {
        check(of(cublasSaxpy, cublasDaxpy)(blas_, n, &alpha, x, 1, y, 1));
    }

    void gemv(bool turned, int n, const T* a, const T* x, T* y) {
        check(of(cublasSgemv, cublasDgemv)(blas_, turned ? CUBLAS_OP_T : CUBLAS_OP_N, n, n, &one_,
                                           a, n, x, 1, &zero_, y, 1));
    }

    void gemm(bool turned, int n, int count, const T* a, const T* b, T* c) {
        const cublasOperation_t on_a = turned ? CUBLAS_OP_T : CUBLAS_OP_N;
        check(count == 1 ? of(cublasSgemm, cublasDgemm)(blas_, on_a, CUBLAS_OP_N, n, n, n, &one_, a,
                                                        n, b, n, &zero_, c, n)
                         : of(cublasSgemmStridedBatched, cublasDgemmStridedBatched)(
                               blas_, on_a, CUBLAS_OP_N, n, n, n, &one_, a, n, n * n, b, n, n * n,
                               &zero_, c, n, n * n, count));
    }

    void solve(int n, const T* a, T* b) {
        check(of(cublasStrsm, cublasDtrsm)(blas_, CUBLAS_SIDE_LEFT, lower, CUBLAS_OP_N,
                                           CUBLAS_DIAG_NON_UNIT, n, n, &one_, a, n, b, n));
    }

    std::function<void()> sparse_product(const la::sparse_matrix<weft::cuda, T>& a, int sides,
                                         bool by_rows, const T* b, T* c) {
        const auto n = static_cast<int>(a.rows());
        cusparseConstSpMatDescr_t left = nullptr;
        check(cusparseCreateConstCsr(&left, n, n, a.values().size(), a.view().offsets().data(),
                                     a.view().indices().data(), a.values().data(),
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_BASE_ZERO, type));
        keep({nullptr, [=](void*) { cusparseDestroySpMat(left); }});
        return sides == 1 ? times_vector(left, n, b, c)
                          : times_dense(left, n, sides, by_rows, b, c);
    }

    auto cholesky(int n, int count, const column& a) {
        return factorize_copy(n, 2, a, [&](T* copy) {
            info_.resize(count);
            if (count > 1) {
                auto addresses = la::detail::addresses_of(
                    la::detail::matrices<weft::cuda, T>::packed(copy, n, n, false, count));
                return check(of(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched)(
                    solver_, lower, n, addresses.data(), n, info_.data(), count));
            }
            const int size = reserve(of(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize),
                                     lower, n, copy, n);
            check(of(cusolverDnSpotrf, cusolverDnDpotrf)(solver_, lower, n, copy, n, work_.data(),
                                                         size, info_.data()));
        });
    }

    auto lu(int n, const column& a) {
        return factorize_copy(n, 1, a, [&](T* copy) {
            info_.resize(1 + n);
            reserve(of(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize), n, n, copy, n);
            check(of(cusolverDnSgetrf, cusolverDnDgetrf)(solver_, n, n, copy, n, work_.data(),
                                                         info_.data() + 1, info_.data()));
        });
    }

    auto qr(int n, const column& a) {
        return factorize_copy(n, 1, a, [&](T* copy) {
            const int size = reserve(of(cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize),
                                     n, n, copy, n);
            check(of(cusolverDnSgeqrf, cusolverDnDgeqrf)(solver_, n, n, copy, n, column(n).data(),
                                                         work_.data(), size, info_.data()));
        });
    }

private:
    static constexpr cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
    static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

    static constexpr auto of(auto single, auto twice) {
        return la::detail::typed<T>(single, twice);
    }

    static void check(auto status) {
        if (const int code = static_cast<int>(status))
            throw std::runtime_error("a library of CUDA failed with status " +
                                     std::to_string(code));
    }

    template <class Query, class... Arguments>
    int reserve(Query query, Arguments... arguments) {
        int size = 0;
        check(query(solver_, arguments..., &size));
        work_.resize(size);
        return size;
    }

    static void* storage(std::size_t bytes) {
        return make_owned<weft::allocation<weft::cuda, std::byte>>(bytes + 1).data();
    }

    std::function<void()> times_vector(cusparseConstSpMatDescr_t a, int n, const T* b, T* c) {
        cusparseConstDnVecDescr_t x = nullptr;
        cusparseDnVecDescr_t y = nullptr;
        check(cusparseCreateConstDnVec(&x, n, b, type));
        check(cusparseCreateDnVec(&y, n, c, type));
        keep({nullptr, [=](void*) { cusparseDestroyDnVec(x), cusparseDestroyDnVec(y); }});
        const auto call = [=, this](auto function, auto last) {
            check(function(sparse_, plain, &one_, a, x, &zero_, y, type, CUSPARSE_SPMV_ALG_DEFAULT,
                           last));
        };
        std::size_t bytes = 0;
        call(cusparseSpMV_bufferSize, &bytes);
        void* const buffer = storage(bytes);
        call(cusparseSpMV_preprocess, buffer);
        return [=] { call(cusparseSpMV, buffer); };
    }

    std::function<void()> times_dense(cusparseConstSpMatDescr_t a, int n, int sides, bool by_rows,
                                      const T* b, T* c) {
        const cusparseOrder_t order = by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
        cusparseConstDnMatDescr_t x = nullptr;
        cusparseDnMatDescr_t y = nullptr;
        check(cusparseCreateConstDnMat(&x, n, sides, by_rows ? sides : n, b, type, order));
        check(cusparseCreateDnMat(&y, n, sides, by_rows ? sides : n, c, type, order));
        keep({nullptr, [=](void*) { cusparseDestroyDnMat(x), cusparseDestroyDnMat(y); }});
        const auto call = [=, this](auto function, auto last) {
            check(function(sparse_, plain, plain, &one_, a, x, &zero_, y, type,
                           CUSPARSE_SPMM_ALG_DEFAULT, last));
        };
        std::size_t bytes = 0;
        call(cusparseSpMM_bufferSize, &bytes);
        return [call, buffer = storage(bytes)] { call(cusparseSpMM, buffer); };
    }

    cublasHandle_t blas_ = nullptr;
    cusparseHandle_t sparse_ = nullptr;
    cusolverDnHandle_t solver_ = nullptr;
    const T one_ = 1, zero_ = 0;
    column work_;
    weft::allocation<weft::cuda, int> info_ = weft::allocation<weft::cuda, int>(1);
};

} // namespace bench
