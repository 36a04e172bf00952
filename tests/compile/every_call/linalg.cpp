#include "check.hpp"

#include <weft/linalg.hpp>

#include <cmath>

namespace test {

template <class System>
void linear_algebra() {
    namespace la = weft::linalg;
    const weft::allocation<System, float> diagonal{4, 0, 0, 16}, b{4, 16};
    const weft::allocation<System, int> places{0, 1};
    weft::allocation<System, float> x(2), product(4);
    const la::matrix_view a(diagonal, 2, 2);
    const auto solved = [&] { return std::abs(la::dot(x, x) - 2) < 1e-5F; };

    la::cholesky(a).solve(b, x);
    expect(solved());
    la::lu(a).solve(b, x);
    expect(solved());
    la::qr(la::dense_matrix(a)).solve(b, x);
    expect(solved());
    expect(la::batched_cholesky(la::batch_view(diagonal, 1, 2, 2)).log_determinants().size() == 1);
    const auto sparse = la::from_triplets(2, 2, places, places, b);
    la::sparse_cholesky(sparse).solve(b, x);
    expect(solved());

    la::gemm(1, a, a, 0, la::matrix_view(product, 2, 2));
    la::gemm(1, sparse, a, 1, la::matrix_view(product, 2, 2));
    expect(holds(product, {32, 0, 0, 512}));
    la::gemv(1, a, b, 0, x);
    la::gemv(1, sparse, b, 1, x);
    la::triangular_solve(a, la::triangle::lower, x);
    la::scale(0.5F, x);
    la::axpy(-1, b, x);
    expect(la::norm(x) < 1e-4F);
}

} // namespace test

int main() {
    return test::check_each_system([]<class System>(System) { test::linear_algebra<System>(); });
}
