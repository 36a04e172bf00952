// for_each and transform on vulkan.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/size.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/primitives/each.hpp>
#include <weft/systems/vulkan/trace/access.hpp>
#include <weft/systems/vulkan/trace/elements.hpp>

#include <cstddef>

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
    transform_on(current_runtime(), "transform", first, n, out, f);
}

} // namespace weft::detail::vulkan_impl
