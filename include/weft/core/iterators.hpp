// Iterators that compute their elements. Every system fuses them into the primitive.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/iterator_facade.hpp>

#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// The plain type of what a functor returns: no references, and no lanes.
template <class T>
struct plain {
    using type = T;
};
template <class T>
using plain_t = typename plain<std::remove_cvref_t<T>>::type;
template <class... T>
struct plain<std::tuple<T...>> {
    using type = std::tuple<plain_t<T>...>;
};

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<std::tuple<T...>> = true;

/// `static_cast<To>(x)`, and for a tuple a field at a time. In device code, nvcc silently drops the
/// tuple's own conversion if that of a field is not `constexpr`.
WEFT_HOST_CALLS_ALLOWED
template <class To, class From>
WEFT_HD inline To converted(From&& x) {
    using from = std::remove_cvref_t<From>;
    if constexpr (is_tuple<To> && is_tuple<from> && !std::is_same_v<To, from>)
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
            return To(detail::converted<std::tuple_element_t<k, To>>(
                // NOLINTNEXTLINE(bugprone-use-after-move): each field is taken once
                std::get<k>(std::forward<From>(x)))...);
        }(std::make_index_sequence<std::tuple_size_v<from>>{});
    else
        return static_cast<To>(std::forward<From>(x));
}

/// The element type of a `discard_iterator`: it takes any value and keeps none.
struct discarded {
    discarded() = default;
    template <class T>
    WEFT_HD constexpr discarded(const T&) {}
};

/// nvcc rewrites a variable that spells this type out, in a way of which g++ warns.
template <class Member, class T>
using member_pointer = Member T::*;

/// The bytes from the start of a `T` to a member, which may be one of a base. In the Itanium ABI,
/// which g++, clang and nvcc follow, a pointer to a data member holds just that.
template <class T, class Member, class Owner>
WEFT_HD inline std::size_t offset_of(Member Owner::* member) {
    const member_pointer<Member, std::remove_const_t<T>> own = member;
    std::size_t offset = 0;
    static_assert(std::is_object_v<Member> && sizeof own == sizeof offset);
    __builtin_memcpy(&offset, &own, sizeof offset);
    return offset;
}

/// An iterator whose only changing state is how far it has moved.
template <class Derived>
class positioned_iterator : public iterator_facade<Derived> {
public:
    WEFT_HD void advance(std::ptrdiff_t n) { position_ += n; }
    WEFT_HD std::ptrdiff_t distance_from(const positioned_iterator& other) const {
        return position_ - other.position_;
    }

    WEFT_HD std::ptrdiff_t position() const { return position_; }

protected:
    std::ptrdiff_t position_ = 0;
};

} // namespace detail

/// `first`, `first + 1`, and so on. Unsigned integers wrap around, and a primitive refuses to count
/// past the largest signed one.
template <class T>
class counting_iterator : public detail::positioned_iterator<counting_iterator<T>> {
    static_assert(std::is_arithmetic_v<T>, "a counting_iterator counts numbers");
    using wide = std::conditional_t<std::is_integral_v<T>, std::size_t, T>;

public:
    using value_type = T;
    using reference = T;

    counting_iterator() = default;
    WEFT_HD explicit counting_iterator(T first) : first_(first) {}

    /// The element at position 0.
    WEFT_HD T start() const { return first_; }

    WEFT_HD T operator[](std::ptrdiff_t i) const {
        return static_cast<T>(static_cast<wide>(first_) + static_cast<wide>(this->position_ + i));
    }
    WEFT_HD std::ptrdiff_t distance_from(const counting_iterator& other) const {
        const wide apart = static_cast<wide>(first_) - static_cast<wide>(other.first_);
        return static_cast<std::ptrdiff_t>(apart) + this->position_ - other.position_;
    }

private:
    T first_{};
};

/// The same value for ever.
template <class T>
class constant_iterator : public detail::positioned_iterator<constant_iterator<T>> {
public:
    using value_type = T;
    using reference = T;

    constant_iterator() = default;
    WEFT_HD explicit constant_iterator(T value) : value_(std::move(value)) {}

    WEFT_HD T operator[](std::ptrdiff_t) const { return value_; }

private:
    T value_{};
};

/// An output that keeps nothing.
template <class T = detail::discarded>
class discard_iterator : public detail::positioned_iterator<discard_iterator<T>> {
public:
    using value_type = T;
    using reference = detail::discarded;

    WEFT_HD reference operator[](std::ptrdiff_t) const { return {}; }
};

/// `f(x)` for each `x` of `base`. `f` must be pure: it may run more than once for an element.
template <class Iterator, class F>
class transform_iterator : public detail::iterator_facade<transform_iterator<Iterator, F>> {
public:
    using value_type =
        detail::plain_t<std::invoke_result_t<const F&, const std::iter_value_t<Iterator>&>>;
    using reference = value_type;

    transform_iterator() = default;
    WEFT_HD transform_iterator(Iterator base, F f) : base_(base), f_(std::move(f)) {}

    WEFT_HD const Iterator& base() const { return base_; }
    WEFT_HD const F& functor() const { return f_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD value_type operator[](std::ptrdiff_t i) const {
        const std::iter_value_t<Iterator>& element = base_[i];
#ifdef __CUDA_ARCH__
        return f_(element);
#else
        try {
            return f_(element);
        } catch (const detail::impure_functor& caught) {
            detail::blame<F>(caught);
        }
#endif
    }
    WEFT_HD void advance(std::ptrdiff_t n) { base_ += n; }
    WEFT_HD std::ptrdiff_t distance_from(const transform_iterator& other) const {
        return base_ - other.base_;
    }

private:
    Iterator base_{};
    F f_;
};

/// Several sequences side by side, as a `std::tuple`. Writing to it writes to each of them.
template <class... Iterators>
class zip_iterator : public detail::iterator_facade<zip_iterator<Iterators...>> {
public:
    using value_type = std::tuple<std::iter_value_t<Iterators>...>;
    using reference = std::tuple<std::iter_reference_t<Iterators>...>;

    zip_iterator() = default;
    WEFT_HD explicit zip_iterator(Iterators... parts) : parts_(parts...) {}
    WEFT_HD explicit zip_iterator(std::tuple<Iterators...> parts) : parts_(parts) {}

    WEFT_HD const std::tuple<Iterators...>& parts() const { return parts_; }

    WEFT_HD reference operator[](std::ptrdiff_t i) const {
        return row(i, std::index_sequence_for<Iterators...>{});
    }
    WEFT_HD void advance(std::ptrdiff_t n) {
        std::apply([n](auto&... part) { ((part += n), ...); }, parts_);
    }
    WEFT_HD std::ptrdiff_t distance_from(const zip_iterator& other) const {
        return std::get<0>(parts_) - std::get<0>(other.parts_);
    }

private:
    /// Device code cannot call `std::apply` if the result is no literal type, as proxies may not
    /// be.
    WEFT_HOST_CALLS_ALLOWED
    template <std::size_t... k>
    WEFT_HD reference row(std::ptrdiff_t i, std::index_sequence<k...>) const {
        return reference(std::get<k>(parts_)[i]...);
    }

    std::tuple<Iterators...> parts_;
};

/// One member of each struct that `base` refers to, as a column to read or to write.
template <class Iterator, class Member>
class member_iterator : public detail::iterator_facade<member_iterator<Iterator, Member>> {
    using whole = std::iter_value_t<Iterator>;
    static_assert(std::is_lvalue_reference_v<std::iter_reference_t<Iterator>>,
                  "a member_iterator needs structs in memory; take a member of a computed one with "
                  "a transform_iterator");
    static_assert(alignof(Member) <= alignof(whole),
                  "the members of a packed struct are misaligned");

public:
    using value_type = std::remove_cv_t<Member>;
    using reference =
        decltype(std::declval<std::iter_reference_t<Iterator>>().*std::declval<Member whole::*>());

    member_iterator() = default;
    WEFT_HD member_iterator(Iterator base, Member whole::* member) : base_(base), member_(member) {}

    WEFT_HD const Iterator& base() const { return base_; }
    WEFT_HD auto member() const { return member_; }
    /// The bytes from the start of a struct to the member.
    WEFT_HD std::size_t offset() const { return detail::offset_of<whole>(member_); }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD reference operator[](std::ptrdiff_t i) const { return base_[i].*member_; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD void advance(std::ptrdiff_t n) { base_ += n; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD std::ptrdiff_t distance_from(const member_iterator& other) const {
        return base_ - other.base_;
    }

private:
    Iterator base_{};
    detail::member_pointer<Member, whole> member_ = nullptr;
};

template <class Iterator, class Member, class Owner>
member_iterator(Iterator, Member Owner::*) -> member_iterator<Iterator, Member>;

// The spellings that Thrust's users know.

template <class T>
counting_iterator<T> make_counting_iterator(T first) {
    return counting_iterator<T>(first);
}

template <class T>
constant_iterator<T> make_constant_iterator(T value) {
    return constant_iterator<T>(std::move(value));
}

inline discard_iterator<> make_discard_iterator() {
    return {};
}

template <class Iterator, class F>
transform_iterator<Iterator, F> make_transform_iterator(Iterator base, F f) {
    return {base, std::move(f)};
}

template <class Iterator, class Member, class Owner>
member_iterator<Iterator, Member> make_member_iterator(Iterator base, Member Owner::* member) {
    return {base, member};
}

template <class... Iterators>
auto make_zip_iterator(Iterators... parts) {
    return zip_iterator(parts...);
}

} // namespace weft
