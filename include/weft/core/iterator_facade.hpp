#pragma once

#include <weft/core/config.hpp>

#include <cstddef>
#include <iterator>

namespace weft::detail {

/// Completes a random-access iterator from its `operator[]`, `advance(n)` and `distance_from(it)`.
template <class Derived>
class iterator_facade {
public:
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;
    using pointer = void;

    WEFT_HD decltype(auto) operator*() const { return static_cast<const Derived&>(*this)[0]; }

    WEFT_HD Derived& operator+=(difference_type n) {
        static_cast<Derived&>(*this).advance(n);
        return static_cast<Derived&>(*this);
    }
    WEFT_HD Derived& operator-=(difference_type n) { return *this += -n; }
    WEFT_HD Derived& operator++() { return *this += 1; }
    WEFT_HD Derived& operator--() { return *this -= 1; }
    WEFT_HD Derived operator++(int) { return (*this += 1) - 1; }
    WEFT_HD Derived operator--(int) { return (*this -= 1) + 1; }

    friend WEFT_HD Derived operator+(Derived it, difference_type n) { return it += n; }
    friend WEFT_HD Derived operator+(difference_type n, Derived it) { return it += n; }
    friend WEFT_HD Derived operator-(Derived it, difference_type n) { return it -= n; }
    friend WEFT_HD difference_type operator-(const Derived& a, const Derived& b) {
        return a.distance_from(b);
    }

    // Spelled out, because comparing the result of <=> does not compile in device code.
    friend WEFT_HD bool operator==(const Derived& a, const Derived& b) { return a - b == 0; }
    friend WEFT_HD bool operator<(const Derived& a, const Derived& b) { return a - b < 0; }
    friend WEFT_HD bool operator>(const Derived& a, const Derived& b) { return b < a; }
    friend WEFT_HD bool operator<=(const Derived& a, const Derived& b) { return !(b < a); }
    friend WEFT_HD bool operator>=(const Derived& a, const Derived& b) { return !(a < b); }
};

} // namespace weft::detail
