// Logistic regression by Newton's method: a functor weighs the rows, and linalg does the rest.
#include "common/example.hpp"

#include <weft/linalg.hpp>
#include <weft/weft.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

namespace la = weft::linalg;

constexpr int most_steps = 25;
/// How far from the maximum a fit may stop, in standard errors.
constexpr double tolerance = 0.01;

struct observations {
    std::size_t rows, columns;
    std::vector<float> design{}; ///< By columns. The first is all ones.
    std::vector<float> outcomes{}, truth{};

    double chance(std::size_t row, const std::vector<float>& coefficients) const {
        double logit = 0;
        for (std::size_t j = 0; j < columns; ++j)
            logit += double{design[j * rows + row]} * coefficients[j];
        return 1 / (1 + std::exp(-logit));
    }
};

observations simulate(std::size_t rows, std::size_t features, std::uint64_t seed) {
    std::mt19937_64 bits(seed);
    const auto uniform = [&] { return static_cast<float>(bits() >> 40) * 0x1p-23f - 1; };
    observations data{rows, features + 1, std::vector<float>(rows, 1)};
    while (data.truth.size() < data.columns)
        data.truth.push_back(3 * uniform() / std::sqrt(static_cast<float>(data.columns)));
    while (data.design.size() < rows * data.columns)
        data.design.push_back(uniform());
    for (std::size_t row = 0; row < rows; ++row)
        data.outcomes.push_back((uniform() + 1) / 2 < data.chance(row, data.truth) ? 1 : 0);
    return data;
}

/// From a row's logit and outcome, its residual and the variance of its outcome.
struct residual_and_weight {
    using is_lanewise = void;

    template <class Row>
    WEFT_HD auto operator()(const Row& row) const {
        const auto chance = 1.0f / (1.0f + weft::exp(-std::get<0>(row)));
        return weft::tuple_of(std::get<1>(row) - chance, chance * (1.0f - chance));
    }
};

template <class System>
struct weigh_element {
    using is_lanewise = void;
    weft::pointer<System, const float> design, weights;

    template <class U>
    WEFT_HD auto operator()(const U& i) const {
        return weft::load(design, i) * weft::load(weights, i % weights.size());
    }
};

struct fit {
    std::vector<float> coefficients, errors;
    int steps;
};

/// The roots of the diagonal of the information's inverse.
template <class System>
std::vector<float> standard_errors(const la::cholesky<System, float>& information, std::size_t n) {
    std::vector<float> host(n * n), errors(n);
    for (std::size_t j = 0; j < n; ++j)
        host[j * n + j] = 1;
    la::dense_matrix<System, float> inverse(host, n, n);
    information.solve(inverse, inverse);
    host = la::to_vector(inverse, la::layout::column_major);
    for (std::size_t j = 0; j < n; ++j)
        errors[j] = std::sqrt(host[j * n + j]);
    return errors;
}

template <class System>
fit maximise_likelihood(const observations& data) {
    using par = weft::parallel<System>;
    using column = weft::allocation<System, float>;
    const std::size_t rows = data.rows, n = data.columns;
    const column design(data.design), outcomes(data.outcomes);
    column weighted(design.size()), logits(rows), residuals(rows), weights(rows);
    column coefficients(n, 0), gradient(n), step(n);
    const la::matrix_view x(design, rows, n);
    la::dense_matrix<System, float> information(n, n);

    for (int steps = 1; steps <= most_steps; ++steps) {
        la::gemv(1, x, coefficients, 0, logits);
        par::transform(weft::zip_iterator(logits.begin(), outcomes.begin()), rows,
                       weft::zip_iterator(residuals.begin(), weights.begin()),
                       residual_and_weight{});
        par::transform(weft::counting_iterator<std::size_t>(0), design.size(), weighted.begin(),
                       weigh_element<System>{design, weights});
        la::gemv(1, x.transposed(), residuals, 0, gradient);
        la::gemm(1, x.transposed(), la::matrix_view(weighted, rows, n), 0, information);

        const la::cholesky factors(information);
        factors.solve(gradient, step);
        la::axpy(1, step, coefficients);
        // Where the outcomes are separated, the errors grow, but the steps do not shrink.
        if (la::dot(gradient, step) < tolerance * tolerance && la::norm(step) < tolerance)
            return {weft::to_vector(coefficients), standard_errors(factors, n), steps};
    }
    throw std::runtime_error("the fit does not converge: there are too few rows for the features");
}

/// Whether each slope of the log-likelihood vanishes, by a serial loop in double.
bool is_maximum(const observations& data, const fit& found) {
    std::vector<double> slopes(data.columns);
    for (std::size_t row = 0; row < data.rows; ++row) {
        const double residual = data.outcomes[row] - data.chance(row, found.coefficients);
        for (std::size_t j = 0; j < data.columns; ++j)
            slopes[j] += residual * data.design[j * data.rows + row];
    }
    for (std::size_t j = 0; j < data.columns; ++j)
        if (!(std::abs(slopes[j]) * found.errors[j] < 5 * tolerance)) return false;
    return true;
}

void run(example::command_line& arguments) {
    std::uint64_t rows = 100'000, features = 8, seed = 1;
    arguments.add_number("--rows", rows, 100'000'000, "How many observations");
    arguments.add_number("--features", features, 10'000,
                         "How many predictors, beside the intercept");
    arguments.add_number("--seed", seed, UINT64_MAX, "Of the random numbers");
    arguments.parse(
        "Fits a logistic regression to simulated data, and prints it beside the truth.");

    const observations data = simulate(rows, features, seed);
    const fit found = example::on_chosen_system(arguments, [&]<class System>(System) {
        try {
            return maximise_likelihood<System>(data);
        } catch (const la::not_positive_definite& cause) {
            throw std::runtime_error(std::string("there are too few rows for the features: ") +
                                     cause.what());
        }
    });

    example::check(is_maximum(data, found), true);
    std::cout << "steps: " << found.steps << "\nterm        estimate     error     truth\n"
              << std::fixed << std::setprecision(3);
    for (std::size_t j = 0; j < data.columns; ++j)
        std::cout << std::left << std::setw(10) << (j == 0 ? "intercept" : "x" + std::to_string(j))
                  << std::right << std::setw(10) << found.coefficients[j] << std::setw(10)
                  << found.errors[j] << std::setw(10) << data.truth[j] << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
