// Views of a system's memory.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/error.hpp>
#include <weft/core/iterator_facade.hpp>
#include <weft/core/systems.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class From, class To>
concept same_or_adds_const = std::same_as<From, To> || std::same_as<const From, To>;

/// Has the `system` that owns a range. A system adds the containers of its own libraries.
template <class Range>
struct range_owner {};
template <class Range>
    requires requires { typename Range::system; }
struct range_owner<Range> {
    using system = typename Range::system;
};

template <class Range>
using system_of = typename range_owner<std::remove_cvref_t<Range>>::system;

/// A `pointer`, an `allocation`, or such a container.
template <class Range>
concept system_range = requires { typename system_of<Range>; };

/// Contiguous elements that the host owns: a vector, a span, an array, a string.
template <class Range>
concept host_range = !system_range<Range> && requires(Range& range) { std::span(range); };

/// The address of a range's elements, which a container may wrap in a class.
template <class Range>
constexpr auto data_of(Range& range) -> decltype(std::to_address(std::data(range))) {
    return std::to_address(std::data(range));
}

template <class Range>
using element_of = std::remove_pointer_t<decltype(detail::data_of(std::declval<Range&>()))>;

/// A container of another library's in `System`'s memory, such as a `thrust::device_vector`.
template <class Range, class System>
concept foreign_range_on = std::same_as<system_of<Range>, System> &&
                           !requires { typename std::remove_cvref_t<Range>::system; };

} // namespace detail

/// An address that knows its system, and the bounds of the view that it came from. Only code that
/// runs on that system may dereference it.
template <class System, class T>
class memory_iterator : public detail::iterator_facade<memory_iterator<System, T>> {
public:
    using value_type = std::remove_cv_t<T>;
    using element_type = T;
    using reference = T&;
    using pointer = T*;
    using iterator_concept = std::contiguous_iterator_tag;

    memory_iterator() = default;
    WEFT_HD constexpr explicit memory_iterator(T* address) : address_(address) {}
    WEFT_HD constexpr memory_iterator(T* address, T* first, T* last)
        : address_(address), first_(first), last_(last), is_bounded_(true) {}
    template <detail::same_or_adds_const<T> U>
    WEFT_HD constexpr memory_iterator(const memory_iterator<System, U>& other)
        : address_(other.address_), first_(other.first_), last_(other.last_),
          is_bounded_(other.is_bounded_) {}

    WEFT_HD constexpr T* get() const { return address_; }

    /// The elements from here to the end of the view, or back to its start.
    std::size_t room(bool backwards = false) const {
        if (!is_bounded_) return SIZE_MAX;
        if (address_ < first_ || address_ > last_) return 0;
        return static_cast<std::size_t>(backwards ? address_ - first_ : last_ - address_);
    }

    WEFT_HD constexpr T* operator->() const { return address_; }
    WEFT_HD constexpr T& operator[](std::ptrdiff_t i) const { return address_[i]; }
    WEFT_HD constexpr void advance(std::ptrdiff_t n) { address_ += n; }
    WEFT_HD constexpr std::ptrdiff_t distance_from(const memory_iterator& other) const {
        return address_ - other.address_;
    }

private:
    template <class, class>
    friend class memory_iterator;

    T *address_ = nullptr, *first_ = nullptr, *last_ = nullptr;
    bool is_bounded_ = false;
};

/// A sized view of elements in `System`'s memory. It owns nothing, and is what functors hold.
template <class System, class T>
class pointer {
public:
    using system = System;
    using value_type = std::remove_cv_t<T>;
    using iterator = memory_iterator<System, T>;

    pointer() = default;

    /// Wraps memory that you own. `data` is an address on the system, such as a CUDA pointer.
    WEFT_HD constexpr pointer(T* data, std::size_t size) : data_(data), size_(size) {}

    /// Wraps the `VkDeviceAddress` of a buffer that you own.
    template <std::same_as<std::uint64_t> Address>
        requires detail::traces_functors<System>
    pointer(Address address, std::size_t size)
        : pointer(reinterpret_cast<T*>(address), size) {} // NOLINT(*-int-to-ptr)

    /// Wraps a vector, span or array, on the systems that share the host's memory.
    template <detail::host_range Range>
        requires host_system<System> && std::convertible_to<Range, std::span<T>>
    constexpr pointer(Range&& range) : pointer(std::data(range), std::size(range)) {}

    /// Wraps a `thrust::device_vector`, on cuda.
    template <detail::foreign_range_on<System> Range>
        requires detail::same_or_adds_const<detail::element_of<Range>, T>
    pointer(Range& range) : pointer(detail::data_of(range), std::size(range)) {}

    template <detail::same_or_adds_const<T> U>
    WEFT_HD constexpr pointer(pointer<System, U> other) : pointer(other.data(), other.size()) {}

    WEFT_HD constexpr T* data() const { return data_; }
    WEFT_HD constexpr std::size_t size() const { return size_; }
    WEFT_HD constexpr bool empty() const { return size_ == 0; }
    WEFT_HD constexpr iterator begin() const { return {data_, data_, data_ + size_}; }
    WEFT_HD constexpr iterator end() const { return {data_ + size_, data_, data_ + size_}; }

    /// For code that runs on the system. Portable functors use `load` and `store`.
    WEFT_HD constexpr T& operator[](std::size_t i) const {
        static_assert(!detail::traces_functors<System>,
                      "on vulkan, a functor reads with weft::load and writes with weft::store");
        return data_[i];
    }

    template <class Lanes>
        requires(!std::convertible_to<Lanes, bool> && requires(Lanes i) { i.storage(); })
    WEFT_HD T& operator[](const Lanes&) const {
        static_assert(detail::never<Lanes>,
                      "[] takes no lane value: write weft::load(p, i) or weft::store(p, i, value)");
        return *data_;
    }

    /// The `count` elements from `offset` on, or all that remain. Throws if they pass the end.
    pointer subspan(std::size_t offset, std::size_t count = std::dynamic_extent) const {
        if (count == std::dynamic_extent) count = offset < size_ ? size_ - offset : 0;
        if (offset > size_ || count > size_ - offset)
            throw invalid_argument(detail::message("subspan: ", count, " elements at offset ",
                                                   offset, " pass the end of ", size_));
        return {data_ + offset, count};
    }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// What stands for a `pointer` on `System`: a pointer or allocation of that system, or, on the host
/// systems, a vector, span or array, or, on cuda, a `thrust::device_vector`.
template <class Range, class System>
concept range_on = std::same_as<detail::system_of<Range>, System> ||
                   (host_system<System> && detail::host_range<Range>);

template <class Range, class System>
concept writable_range_on = range_on<Range, System> && !std::is_const_v<detail::element_of<Range>>;

namespace detail {

template <class Range>
using range_value = std::remove_cv_t<element_of<Range>>;

template <class System, range_on<System> Range>
pointer<System, element_of<Range>> view_of(Range& range) {
    return {detail::data_of(range), std::size(range)};
}

template <class System, class T, class U>
bool overlap(pointer<System, T> a, pointer<System, U> b) {
    const std::less<const void*> before;
    return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) &&
           before(b.data(), a.data() + a.size());
}

} // namespace detail
} // namespace weft
