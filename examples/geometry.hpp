// Points, boxes, spheres and rays. `F` is `float` in memory, and a lane value in a functor.
#pragma once

#include <weft/lanes.hpp>

namespace geometry {

template <class F>
struct vec {
    F x, y, z;
};

template <class F>
WEFT_HD vec<F> operator+(const vec<F>& a, const vec<F>& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class F>
WEFT_HD vec<F> operator-(const vec<F>& a, const vec<F>& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class F>
WEFT_HD vec<F> operator*(const vec<F>& a, const F& scale) {
    return {a.x * scale, a.y * scale, a.z * scale};
}

template <class F>
WEFT_HD F dot(const vec<F>& a, const vec<F>& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class F>
WEFT_HD vec<F> lowest(const vec<F>& a, const vec<F>& b) {
    return {weft::min(a.x, b.x), weft::min(a.y, b.y), weft::min(a.z, b.z)};
}

template <class F>
WEFT_HD vec<F> highest(const vec<F>& a, const vec<F>& b) {
    return {weft::max(a.x, b.x), weft::max(a.y, b.y), weft::max(a.z, b.z)};
}

template <class F>
struct box {
    vec<F> low, high;
};

template <class F>
struct sphere {
    vec<F> centre;
    F radius;
};

/// The box around a sphere, or around two boxes.
struct enclose {
    using is_lanewise = void;

    template <class F>
    WEFT_HD box<F> operator()(const sphere<F>& ball) const {
        const vec<F> reach{ball.radius, ball.radius, ball.radius};
        return {ball.centre - reach, ball.centre + reach};
    }

    template <class F>
    WEFT_HD box<F> operator()(const box<F>& a, const box<F>& b) const {
        return {lowest(a.low, b.low), highest(a.high, b.high)};
    }
};

/// The distance of a miss.
inline constexpr float far = 1e30F;

// A ray starts at the origin, and looks at the scene from outside. So it is only its direction, of
// length 1.

template <class F>
WEFT_HD F distance_to(const sphere<F>& ball, const vec<F>& ray) {
    const F along = dot(ball.centre, ray);
    const vec<F> aside = ball.centre - ray * along;
    const F inside = ball.radius * ball.radius - dot(aside, aside);
    return weft::select(inside > 0, along - weft::sqrt(weft::abs(inside)), far);
}

/// The slab test. It takes the reciprocals of the ray's components.
template <class F>
WEFT_HD F distance_to(const box<F>& bounds, const vec<F>& inverse) {
    const auto planes = [&](const vec<F>& at) {
        return vec<F>{at.x * inverse.x, at.y * inverse.y, at.z * inverse.z};
    };
    const vec<F> a = planes(bounds.low), b = planes(bounds.high);
    const vec<F> in = lowest(a, b), out = highest(a, b);
    const F entry = weft::max(in.x, weft::max(in.y, in.z));
    return weft::select(entry <= weft::min(out.x, weft::min(out.y, out.z)), entry, far);
}

} // namespace geometry
