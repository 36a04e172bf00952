// Thrust's iterators and vectors as weft takes them, and weft's iterators as Thrust does.
#pragma once

#include <weft/core/iterator_facade.hpp>
#include <weft/core/iterator_traits.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>

#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/iterator_traits.h>
#include <thrust/memory.h>
#include <thrust/type_traits/is_contiguous_iterator.h>

#include <concepts>
#include <iterator>
#include <type_traits>

namespace weft::detail {
namespace cuda_impl {

template <class It, class Tag>
concept thrust_iterator_on = std::is_convertible_v<typename thrust::iterator_system<It>::type, Tag>;

} // namespace cuda_impl

/// Thrust's counting and constant iterators convert to both tags, and belong everywhere.
template <class System, cuda_impl::thrust_iterator_on<thrust::device_system_tag> It>
inline constexpr bool reaches_foreign<System, It> =
    std::same_as<System, cuda> ||
    (host_system<System> && cuda_impl::thrust_iterator_on<It, thrust::host_system_tag>);

template <class System>
inline constexpr bool is_discard<thrust::discard_iterator<System>> = true;

template <class It>
    requires(!std::contiguous_iterator<It> && thrust::is_contiguous_iterator_v<It>)
struct contiguous<It> {
    static auto* address(const It& it) { return thrust::raw_pointer_cast(&*it); }
};

/// A `thrust::device_vector` or a `thrust::universal_vector`, with any allocator.
template <class Range>
    requires requires(Range& range) { range.data().get(); } &&
             cuda_impl::thrust_iterator_on<typename Range::pointer, thrust::device_system_tag>
struct range_owner<Range> {
    using system = cuda;
};

} // namespace weft::detail

// Thrust takes an iterator that it does not know for the host's, so it is told where weft's point.
THRUST_NAMESPACE_BEGIN
template <class It>
    requires std::derived_from<It, weft::detail::iterator_facade<It>>
struct iterator_system<It> {
    static constexpr bool on_device = weft::detail::reaches<weft::cuda, It>;
    static_assert(on_device || !weft::detail::reaches<weft::vulkan, It>,
                  "Thrust cannot read vulkan's memory: move the data with weft::copy");
    using type = std::conditional_t<!on_device, host_system_tag,
                                    std::conditional_t<weft::detail::reaches<weft::cpu, It>,
                                                       any_system_tag, device_system_tag>>;
};
THRUST_NAMESPACE_END
