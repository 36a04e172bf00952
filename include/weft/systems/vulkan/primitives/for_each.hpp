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

/// A plain struct is read only as it is copied, so no earlier column may have overwritten it.
template <class... Ins, class... Outs>
void require_structs_unswapped(const zip_iterator<Ins...>& in, const zip_iterator<Outs...>& out) {
    for_each_part<std::tuple<Ins...>>([&](auto read) {
        const auto& from = std::get<read>(in.parts());
        if constexpr (!lane_value<value_of<std::remove_cvref_t<decltype(from)>>>)
            for_each_part<std::tuple<Outs...>>([&](auto written) {
                if (std::less{}(written(), read()) &&
                    clearance_of<vulkan>(std::get<written>(out.parts()), 1, from, 1).in_place)
                    throw invalid_argument("vulkan: transform cannot swap columns of plain structs "
                                           "in place; give the output memory of its own");
            });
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
        if constexpr (is_zip<Out>) require_structs_unswapped(first, out);
        // Bytes are read only as they are copied, which is too late for columns that swap places.
        clearance_of<vulkan>(out, 1, first, 1).in_place ? from(first) : from(only_moved(first));
    } else {
        from(only_moved(first));
    }
}

} // namespace weft::detail::vulkan_impl
