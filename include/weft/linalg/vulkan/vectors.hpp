// Vectors on vulkan, with the primitives.
#pragma once

#include <weft/linalg/base.hpp>
#include <weft/linalg/matrices.hpp>
#include <weft/parallel.hpp>

#include <cmath>
#include <limits>
#include <tuple>

namespace weft::linalg::detail {

template <class T>
auto paired(matrices<vulkan, const T> x, matrices<vulkan, const T> y) {
    return zip_iterator(x.memory().begin(), y.memory().begin());
}

template <class T>
T dot(matrices<vulkan, const T> x, matrices<vulkan, const T> y) {
    const auto product = [](const auto& pair) { return std::get<0>(pair) * std::get<1>(pair); };
    return parallel<vulkan>::sum(transform_iterator(paired(x, y), product), x.size());
}

/// If the squares leave the range, a second pass brings them back by a power of two.
template <class T>
T norm(matrices<vulkan, const T> x) {
    using limits = std::numeric_limits<T>;
    const auto scaled_norm = [&](T factor) {
        const auto square = [factor](const auto& element) {
            const auto scaled = element * factor;
            return scaled * scaled;
        };
        return std::sqrt(parallel<vulkan>::sum(transform_iterator(x.memory().begin(), square),
                                               x.size())) /
               factor;
    };
    const T plain = scaled_norm(1), far = std::ldexp(T{1}, limits::max_exponent * 2 / 3);
    if (std::isinf(plain)) return scaled_norm(1 / far);
    const T least_exact = std::sqrt(limits::min() / limits::epsilon() * static_cast<T>(x.size()));
    return plain < least_exact ? scaled_norm(far) : plain;
}

template <class T>
void scale(T alpha, matrices<vulkan, T> x) {
    parallel<vulkan>::transform(x.memory().begin(), x.size(), x.memory().begin(),
                                [alpha](const auto& element) { return alpha * element; });
}

template <class T>
void axpy(T alpha, matrices<vulkan, const T> x, matrices<vulkan, T> y) {
    parallel<vulkan>::transform(
        paired(x, y.read()), y.size(), y.memory().begin(),
        [alpha](const auto& pair) { return alpha * std::get<0>(pair) + std::get<1>(pair); });
}

} // namespace weft::linalg::detail
