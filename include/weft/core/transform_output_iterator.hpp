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
template <class Iterator, class F>
class untransformed {
public:
    template <class T>
        requires(!std::is_same_v<T, untransformed>)
    WEFT_HD constexpr untransformed(const T& value) : value_(&value), store_(&store<T>) {}

    untransformed(untransformed&&) = default;

    WEFT_HD void store_in(const Iterator& place, const F& f) const { store_(place, f, value_); }

private:
    /// `place` may transform again, so it is written while the result of `f` still lives.
    WEFT_HOST_CALLS_ALLOWED
    template <class T>
    WEFT_HD static void store(const Iterator& place, const F& f, const void* value) {
        *place = static_cast<std::iter_value_t<Iterator>>(f(*static_cast<const T*>(value)));
    }

    const void* value_;
    void (*store_)(const Iterator&, const F&, const void*);
};

} // namespace detail

/// An output that stores `f(x)` in `base` for each `x` that is written to it. `f` must be pure.
template <class Iterator, class F>
class transform_output_iterator
    : public detail::iterator_facade<transform_output_iterator<Iterator, F>> {
public:
    using value_type = detail::untransformed<Iterator, F>;

    struct reference {
        Iterator place;
        F f;

        WEFT_HOST_CALLS_ALLOWED
        WEFT_HD const reference& operator=(value_type&& x) const { // NOLINT(*-assign*)
            x.store_in(place, f);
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
