// for_each and transform on vulkan.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/columns.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/each.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/elements.hpp>
#include <weft/systems/vulkan/trace/moved.hpp>

#include <concepts>
#include <cstddef>
#include <functional>

namespace weft::detail::vulkan_impl {

template <class In, class F>
void do_for_each(on<vulkan>, In first, size_on<vulkan> n, F& f, launch shape) {
    visit_each(current_runtime(), "for_each", first, n, shape,
               [&](std::ptrdiff_t offset, const traced_index& i, auto& x) {
                   const auto before = x;
                   auto&& element = changeable(first, x);
                   call_traced(f, element);
                   write_back(first + offset, i, before, x);
               });
}

template <class In, class Out, class F>
void do_transform(on<vulkan>, In first, size_on<vulkan> n, Out out, F& f) {
    const auto from = [&](const auto& in) {
        transform_on(current_runtime(), "transform", in, n, out, f);
    };
    if constexpr (!std::same_as<F, std::identity>) {
        from(first);
    } else if constexpr (is_zip<In>) {
        // Bytes are read only as they are copied, which is too late for columns that swap places.
        clearance_of<vulkan>(out, 1, first, 1).in_place ? from(first) : from(only_moved(first));
    } else {
        from(only_moved(first));
    }
}

} // namespace weft::detail::vulkan_impl
