// Sizes and results that stay in a system's memory.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/config.hpp>
#include <weft/core/copy.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <type_traits>

namespace weft {

/// A number of elements: a bound that the host knows and, optionally, a count in `System`'s memory.
/// The size is the smaller of the two, as the count is when a call runs. It owns nothing, and a
/// functor reads it with `weft::load(n)`.
template <class System>
class size_on {
public:
    size_on() = default;

    /// Exactly `n`. A reference would make a lambda capture a `constexpr` size, which may dangle.
    template <std::convertible_to<std::size_t> Integer>
        requires std::is_scalar_v<Integer>
    WEFT_HD constexpr size_on(Integer n) : bound_(static_cast<std::size_t>(n)) {}

    template <std::convertible_to<std::size_t> Object>
        requires std::is_class_v<Object>
    WEFT_HD constexpr size_on(const Object& n) : bound_(static_cast<std::size_t>(n)) {}

    /// At most `bound`. `count` is a `result`, or a pointer to one element or to none.
    size_on(std::size_t bound, pointer<System, const std::size_t> count)
        : bound_(bound), count_(count.empty() ? nullptr : count.data()) {
        if (count.size() > 1)
            throw invalid_argument(
                detail::message("size_on: a count is one element, not ", count.size()));
    }

    WEFT_HD constexpr std::size_t bound() const { return bound_; }

    /// Empty if the size is its bound.
    WEFT_HD constexpr pointer<System, const std::size_t> count() const {
        return {count_, std::size_t{count_ != nullptr}};
    }

    /// The size, on the host. It waits if there is a count.
    std::size_t get() const {
        std::size_t n = bound_;
        if (count_ != nullptr) weft::copy(count(), std::span(&n, 1));
        return std::min(n, bound_);
    }

private:
    std::size_t bound_ = 0;
    const std::size_t* count_ = nullptr;
};

/// Owns one element of `System`'s memory, to which a call writes its count or its fold instead of
/// returning it.
template <class System, class T = std::size_t>
class result {
public:
    /// The element is **not initialised**.
    result() = default;
    explicit result(const T& value) : cell_(1, value) {}

    result(result&&) noexcept = default;
    result& operator=(result&&) noexcept = default;

    /// Waits for the current context's calls, and returns the element.
    T get() const { return cell_.get(0); }

    pointer<System, T> view() { return cell_; }
    pointer<System, const T> view() const { return cell_; }
    operator pointer<System, const T>() const { return cell_; }

    memory_iterator<System, T> begin() { return cell_.begin(); }
    memory_iterator<System, const T> begin() const { return cell_.begin(); }
    operator memory_iterator<System, T>() & { return begin(); }

private:
    allocation<System, T> cell_ = allocation<System, T>(1);
};

/// Where a call writes its count: a `result`, or an iterator into an allocation.
template <class System>
using count_slot = memory_iterator<System, std::size_t>;

namespace detail {

/// A size as the primitives of `System` take it.
template <class System>
using size_for = std::conditional_t<host_system<System>, std::size_t, size_on<System>>;

/// On the host every earlier call is over, so a count can simply be read.
template <class System>
inline size_for<System> for_system(size_on<System> n) {
    if constexpr (host_system<System>)
        return n.count().empty() ? n.bound() : std::min(n.count()[0], n.bound());
    else
        return n;
}

} // namespace detail
} // namespace weft
