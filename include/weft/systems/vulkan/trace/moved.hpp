// Structs that a primitive only moves. They go as bytes even if they could be lanes, so the device
// needs none of their number types, and their templates are never tried on lanes.
#pragma once

#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/systems/vulkan/trace/access.hpp>

#include <tuple>
#include <type_traits>

namespace weft::detail::vulkan_impl {

template <class T>
struct sealed_type {
    using type = std::conditional_t<std::is_class_v<T>, sealed<T>, T>;
};
template <class... Parts>
struct sealed_type<std::tuple<Parts...>> {
    using type = std::tuple<typename sealed_type<Parts>::type...>;
};

struct seal {
    template <class T>
    sealed<T> operator()(const T& value) const {
        return sealed<T>(value);
    }
};

template <class It>
auto read_traced(const transform_iterator<It, seal>& it, const auto& i) {
    return record<sealed<value_of<It>>>{address_at(it.base(), i)};
}

/// The same elements, with each struct sealed that no functor computes.
template <class It>
auto only_moved(const It& it) {
    if constexpr (in_memory<It> && std::is_class_v<value_of<It>> && !is_tuple<value_of<It>>)
        return transform_iterator<It, seal>(it, {});
    else
        return it;
}

template <class T>
auto only_moved(const constant_iterator<T>& it) {
    using moved = typename sealed_type<T>::type;
    return constant_iterator<moved>(moved(*it));
}

template <class... Its>
auto only_moved(const zip_iterator<Its...>& it) {
    return std::apply(
        [](const Its&... part) {
            return zip_iterator<decltype(only_moved(part))...>(only_moved(part)...);
        },
        it.parts());
}

} // namespace weft::detail::vulkan_impl
