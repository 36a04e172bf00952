#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include <exception>
#include <iostream>
#include <vector>

int main() try {
    const auto solution = weft::backend::auto_detect().visit([]<class System>(System) {
        const weft::allocation<System, double> a{0, 2, 4, 0};
        weft::allocation<System, double> x{8, 6};
        weft::linalg::lu(weft::linalg::matrix_view(a, 2, 2)).solve(x, x);
        return weft::to_vector(x);
    });
    return solution == std::vector<double>{3, 2} ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
