#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterator_facade.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// The element type of a `transform_output_iterator`. Every call converts a result to the element
/// type of its output as it writes it, but `F` must get the result as it is. So this refers to a
/// value of any type, until the end of that assignment. Compilers inline the indirect call.
template <class F, class Stored>
class untransformed {
public:
    template <class T>
        requires(!std::is_same_v<T, untransformed>)
    WEFT_HD constexpr untransformed(const T& value) : value_(&value), call_(&call<T>) {}

    untransformed(untransformed&&) = default;

    WEFT_HD Stored through(const F& f) const { return call_(f, value_); }

private:
    WEFT_HOST_CALLS_ALLOWED
    template <class T>
    WEFT_HD static Stored call(const F& f, const void* value) {
        return static_cast<Stored>(f(*static_cast<const T*>(value)));
    }

    const void* value_;
    Stored (*call_)(const F&, const void*);
};

} // namespace detail

/// An output that stores `f(x)` in `base` for each `x` that is written to it. `f` must be pure.
template <class Iterator, class F>
class transform_output_iterator
    : public detail::iterator_facade<transform_output_iterator<Iterator, F>> {
    using stored = std::iter_value_t<Iterator>;

public:
    using value_type = detail::untransformed<F, stored>;

    struct reference {
        Iterator place;
        F f;

        WEFT_HOST_CALLS_ALLOWED
        WEFT_HD const reference& operator=(value_type&& x) const { // NOLINT(*-assign*)
            *place = x.through(f);
            return *this;
        }
    };

    transform_output_iterator() = default;
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD transform_output_iterator(Iterator base, F f) : base_(base), f_(std::move(f)) {}

    WEFT_HD const Iterator& base() const { return base_; }
    WEFT_HD const F& functor() const { return f_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD reference operator[](std::ptrdiff_t i) const { return {base_ + i, f_}; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD void advance(std::ptrdiff_t n) { base_ += n; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD std::ptrdiff_t distance_from(const transform_output_iterator& other) const {
        return base_ - other.base_;
    }

private:
    Iterator base_{};
    F f_;
};

template <class Iterator, class F>
transform_output_iterator<Iterator, F> make_transform_output_iterator(Iterator base, F f) {
    return {base, std::move(f)};
}

} // namespace weft
