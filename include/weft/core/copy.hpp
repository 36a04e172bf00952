// Moving data to, from and between systems.
#pragma once

#include <weft/core/context.hpp>
#include <weft/core/error.hpp>
#include <weft/core/pointer.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace weft {
namespace detail {

template <class Range>
concept any_range = system_range<Range> || host_range<Range>;

template <class Range>
concept device_range = system_range<Range> && !host_system<system_of<Range>>;

/// The driver that moves a range's data: its owner's, so that the copy follows that context's
/// work. The current context may have queued work on the range too, and finishes first.
template <device_range Range>
auto& driver_for(const Range& range) {
    const auto& current = context<system_of<Range>>::current();
    if constexpr (requires { range.context(); }) {
        if (range.context() != current) current.synchronize();
        return range.context().native();
    } else {
        return current.native();
    }
}

template <class Source, class Target>
void copy_between(driver<Source>& reader, const void* from, driver<Target>& writer, void* to,
                  std::size_t bytes) {
    if constexpr (std::same_as<Source, Target>) {
        if (writer.reaches(reader)) {
            using bytes_on = pointer<Source, const std::byte>;
            if (from == to) return;
            if (overlap(bytes_on(static_cast<const std::byte*>(from), bytes),
                        bytes_on(static_cast<const std::byte*>(to), bytes)))
                throw invalid_argument(message("copy: the source overlaps the target on ",
                                               Source::name, "; go through another allocation"));
            const bool one_queue = &reader == &writer && &writer == &current_driver<Target>();
            if (!one_queue) reader.synchronize();
            writer.copy(from, to, bytes);
            if (!one_queue) writer.synchronize();
            return;
        }
    }
    std::vector<std::byte> host(bytes);
    reader.download(from, host.data(), bytes);
    writer.upload(host.data(), to, bytes);
}

} // namespace detail

/// Copies all of `from` into `to`, which has the same size. Each is a pointer, an allocation, or a
/// host vector, span or array. Host memory is ready on return, and only there may the two overlap.
template <detail::any_range From, detail::any_range To>
    requires std::same_as<detail::range_value<From>, detail::element_of<To>>
void copy(const From& from, To&& to) {
    using element = detail::element_of<To>;
    static_assert(std::is_trivially_copyable_v<element>,
                  "weft::copy moves trivially copyable types");
    detail::require_same_size("copy", "the source", std::size(from), "the target", std::size(to));
    const std::size_t bytes = std::size(from) * sizeof(element);
    if (bytes == 0) return;

    const element* const source = detail::data_of(from);
    element* const target = detail::data_of(to);
    if constexpr (detail::device_range<From> && detail::device_range<To>) {
        detail::copy_between(detail::driver_for(from), source, detail::driver_for(to), target,
                             bytes);
    } else if constexpr (detail::device_range<From>) {
        detail::driver_for(from).download(source, target, bytes);
    } else if constexpr (detail::device_range<To>) {
        detail::driver_for(to).upload(source, target, bytes);
    } else {
        std::memmove(target, source, bytes);
    }
}

/// The elements of a pointer or allocation, on the host.
template <detail::system_range From>
std::vector<detail::range_value<From>> to_vector(const From& from) {
    using element = detail::range_value<From>;
    if constexpr (std::same_as<element, bool>) { // std::vector<bool> has no array to copy into
        const auto flags = std::make_unique<bool[]>(from.size());
        weft::copy(from, std::span(flags.get(), from.size()));
        return std::vector<bool>(flags.get(), flags.get() + from.size());
    } else {
        using bytes = std::array<std::byte, sizeof(element)>; // it may have no default constructor
        std::vector<element> host(from.size(), std::bit_cast<element>(bytes{}));
        weft::copy(from, host);
        return host;
    }
}

} // namespace weft
