// weft::linalg beside the libraries that it calls, on each GPU system and the best host system.
#include "host_peer.hpp"
#include "problems.hpp"

#if WEFT_HAS_CUDA
#include "cuda_peer.cuh"
#endif

#include <concepts>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

namespace bench {
namespace {

template <class System, class T>
struct with_weft {
    using column = weft::allocation<System, T>;

    template <class Element>
    static auto vector(Element* x, std::size_t n) {
        return weft::pointer<System, Element>(x, n);
    }

    template <class Element>
    static auto squares(Element* a, std::size_t n, std::size_t count = 1) {
        return la::batch_view(vector(a, count * n * n), count, n, n);
    }

    T dot(int n, const T* x, const T* y) { return la::dot(vector(x, n), vector(y, n)); }
    T norm(int n, const T* x) { return la::norm(vector(x, n)); }
    void scale(int n, T alpha, T* x) { la::scale(alpha, vector(x, n)); }
    void axpy(int n, T alpha, const T* x, T* y) { la::axpy(alpha, vector(x, n), vector(y, n)); }

    void gemv(bool turned, int n, const T* a, const T* x, T* y) {
        la::gemv(1, turned ? squares(a, n).transposed() : squares(a, n), vector(x, n), 0,
                 vector(y, n));
    }

    void gemm(bool turned, int n, int count, const T* a, const T* b, T* c) {
        const auto left = squares(a, n, count);
        la::gemm(1, turned ? left.transposed() : left, squares(b, n, count), 0,
                 squares(c, n, count));
    }

    void solve(int n, const T* a, T* b) {
        la::triangular_solve(squares(a, n), la::triangle::lower, squares(b, n));
    }

    std::function<void()> sparse_product(const la::sparse_matrix<System, T>& a, int sides,
                                         bool by_rows, const T* b, T* c) {
        const auto dense = [&](auto* data) {
            return la::matrix_view(vector(data, a.rows() * sides), a.rows(), sides,
                                   by_rows ? la::layout::row_major : la::layout::column_major);
        };
        return [&a, right = dense(b), result = dense(c)] { la::gemm(1, a, right, 0, result); };
    }

    std::function<double()> cholesky(int n, int count, const column& a) {
        return
            [own = std::make_shared<la::batched_cholesky<System, T>>(squares(a.data(), n, count))] {
                return own->log_determinants().front();
            };
    }

    auto lu(int n, const column& a) { return factorize<la::lu<System, T>>(n, a); }
    auto qr(int n, const column& a) { return factorize<la::qr<System, T>>(n, a); }

    template <class Factors>
    static std::function<double()> factorize(int n, const column& a) {
        return [own = std::make_shared<Factors>(squares(a.data(), n))] {
            return own->log_determinant();
        };
    }
};

template <class System, class T>
void enter_system() {
    using work = problems<System, T>;
    if (work::par::capabilities().free_memory_bytes < std::size_t{5} * sizeof(T) * work::length) {
        std::printf("%s has too little memory for elements of %zu bytes\n",
                    std::string(System::name).c_str(), sizeof(T));
        return;
    }
    auto& own = make_owned<work>();
    enter_tasks(own, std::string(System::name), make_owned<with_weft<System, T>>());
    if constexpr (weft::host_system<System>)
        enter_tasks(own, "direct", make_owned<host_libraries<System, T>>());
#if WEFT_HAS_CUDA
    if constexpr (std::same_as<System, weft::cuda>)
        enter_tasks(own, "direct", make_owned<cuda_libraries<T>>());
#endif
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    return bench::run_contest(argc, argv, {"linalg", bench::yardstick::median, "", "direct"}, [] {
        for (const weft::backend& backend : weft::backend::available())
            if (backend.visit([]<class System>(System) {
                    bench::enter_system<System, float>();
                    bench::enter_system<System, double>();
                    return weft::host_system<System>;
                }))
                break;
        return weft::backend::available().front().capabilities().device;
    });
}
