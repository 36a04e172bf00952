#pragma once

#include <weft/core/context.hpp>
#include <weft/core/copy.hpp>
#include <weft/core/error.hpp>
#include <weft/core/pointer.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class System, class T>
std::size_t bytes_for(std::size_t count) {
    static_assert(alignof(T) <= allocation_alignment, "weft aligns memory to at most 256 bytes");
    if (count > PTRDIFF_MAX / sizeof(T))
        throw out_of_memory(message(System::name, ": cannot allocate ", count, " elements of ",
                                    sizeof(T), " bytes"));
    return count * sizeof(T);
}

} // namespace detail

/// Owns elements in `System`'s memory, and stands wherever a `pointer` does. It belongs to the
/// context that was current when it was given a size, and keeps that context alive.
template <class System, class T>
class allocation {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>,
                  "an allocation holds elements of a trivially copyable type that is not const");

public:
    using system = System;
    using value_type = T;

    allocation() = default;

    /// `size` elements that are **not initialised**.
    explicit allocation(std::size_t size) { resize(size); }

    /// `size` copies of `value`.
    allocation(std::size_t size, const T& value) : allocation(size) {
        if (size > 0) weft::copy(std::span(&value, 1), subspan(0, 1));
        for (std::size_t done = 1; done < size; done *= 2) {
            const std::size_t count = std::min(done, size - done);
            weft::copy(subspan(0, count), subspan(done, count));
        }
    }

    /// A copy of a host vector, span or array, or of a pointer or allocation on this system.
    template <class Range>
        requires(detail::host_range<const Range> || range_on<Range, System>) &&
                std::same_as<detail::range_value<const Range>, T>
    explicit allocation(const Range& elements) : allocation(std::size(elements)) {
        weft::copy(elements, *this);
    }

    allocation(std::initializer_list<T> elements) : allocation(std::span(elements)) {}

    /// Copying is explicit, so that passing an allocation by value does not compile.
    explicit allocation(const allocation& other) : allocation(other.size()) {
        weft::copy(other, *this);
    }

    allocation(allocation&& other) noexcept { swap(other); }

    allocation& operator=(allocation&& other) noexcept {
        allocation(std::move(other)).swap(*this);
        return *this;
    }

    ~allocation() {
        if (data_ != nullptr) context().native().deallocate(data_);
    }

    /// Keeps the elements that still fit; new ones are not initialised. Growing past `capacity()`
    /// moves the data, which ends the life of views. If it throws, nothing has changed.
    void resize(std::size_t size) {
        if (!context_) context_.emplace(context());
        if (size > capacity_) {
            const std::size_t bytes = detail::bytes_for<System, T>(size);
            allocation grown;
            grown.context_ = context_;
            grown.data_ = static_cast<T*>(detail::allocate_or_trim(
                context(), [&] { return context().native().allocate(bytes); }));
            grown.size_ = size_;
            grown.capacity_ = size;
            if constexpr (!host_system<System>) meet_current_context();
            weft::copy(*this, grown);
            swap(grown);
        }
        size_ = size;
    }

    void swap(allocation& other) noexcept {
        std::swap(context_, other.context_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    const weft::context<System>& context() const {
        return context_ ? *context_ : weft::context<System>::current();
    }

    std::size_t size() const { return size_; }
    std::size_t capacity() const { return capacity_; }
    bool empty() const { return size_ == 0; }

    pointer<System, T> view() { return {data_, size_}; }
    pointer<System, const T> view() const { return {data_, size_}; }
    operator pointer<System, T>() { return view(); }
    operator pointer<System, const T>() const { return view(); }

    T* data() { return data_; }
    const T* data() const { return data_; }
    auto begin() { return view().begin(); }
    auto begin() const { return view().begin(); }
    auto end() { return view().end(); }
    auto end() const { return view().end(); }

    auto subspan(std::size_t offset, std::size_t count = std::dynamic_extent) {
        return view().subspan(offset, count);
    }
    auto subspan(std::size_t offset, std::size_t count = std::dynamic_extent) const {
        return view().subspan(offset, count);
    }

    /// Element `i`, on the host. On a GPU it waits, so copy many elements with `weft::copy`.
    T get(std::size_t i) const {
        require_element("get", i);
        std::array<std::byte, sizeof(T)> bytes{};
        if constexpr (host_system<System>)
            std::memcpy(bytes.data(), data_ + i, sizeof(T));
        else
            detail::driver_for(*this).download(data_ + i, bytes.data(), sizeof(T));
        return std::bit_cast<T>(bytes);
    }

    /// Sets element `i` from the host, after the calls that are queued.
    void set(std::size_t i, const T& value) {
        require_element("set", i);
        if constexpr (host_system<System>)
            std::memmove(static_cast<void*>(data_ + i), &value, sizeof(T));
        else
            detail::driver_for(*this).upload(&value, data_ + i, sizeof(T));
    }

    T& operator[](std::size_t i)
        requires host_system<System>
    {
        return data_[i];
    }
    const T& operator[](std::size_t i) const
        requires host_system<System>
    {
        return data_[i];
    }

private:
    void require_element(const char* call, std::size_t i) const {
        if (i >= size_)
            throw invalid_argument(
                detail::message(call, ": there is no element ", i, " among ", size_));
    }

    /// Memory comes and goes in the order of its owner's queue. Another context may still use the
    /// old, and is about to use the new.
    void meet_current_context() const {
        if (const auto& current = weft::context<System>::current(); current != context()) {
            current.synchronize();
            context().synchronize();
        }
    }

    std::optional<weft::context<System>> context_;
    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

namespace detail {

/// Whether writing to `owner`, or resizing it, could change what `view` shows.
template <class System, class T, class U>
bool overlaps(pointer<System, T> view, const allocation<System, U>& owner) {
    return overlap(view, pointer<System, const U>(owner.data(), owner.capacity()));
}

} // namespace detail
} // namespace weft
