// Calling a user's functor in a trace, with errors that name it.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/systems/vulkan/trace/reports.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft::detail::vulkan_impl {

/// Runs `call`, which traces the functor of that name.
inline void trace_functor(lazy_name name, function_ref<> call) {
    const rules_scope named(rules_in_a_trace(name));
    trace::current().functors.push_back(name);
    stack_watch::findings found;
    try {
        found = stack_watch::over(call);
    } catch (const impure_functor& caught) {
        throw caught.is_named() ? caught : impure_functor(name());
    }
    if (found.changed_plain_variable)
        throw invalid_argument(
            message("vulkan: ", name(), " changes a plain variable. ", lane_variable_advice));
    if (found.nested_too_deep)
        throw invalid_argument(message("vulkan: ", name(), " nests if_ and while_ more than ",
                                       stack_watch::max_depth,
                                       " deep; write a recursion as a loop with weft::while_"));
}

/// Makes `label` the name of a kernel and of each functor in its trace, as in "reduce: f, g".
inline void write_label(std::string& label, std::string_view kernel, const trace& call) {
    label = kernel;
    const auto first = call.functors.begin();
    for (auto each = first; each != call.functors.end(); ++each)
        if (std::find(first, each, *each) == each)
            label.append(each == first ? ": " : ", ").append((*each)());
}

template <class F, class... Lanes>
auto call_watched(F& f, Lanes&&... lanes) {
    const auto call = [&] { return call_on_lanes(f, std::forward<Lanes>(lanes)...); };
    if constexpr (std::is_void_v<decltype(call())>) {
        trace_functor(type_name<std::remove_const_t<F>>, call);
    } else {
        std::optional<decltype(call())> result;
        trace_functor(type_name<std::remove_const_t<F>>, [&] { result.emplace(call()); });
        return *result; // NOLINT(bugprone-unchecked-optional-access)
    }
}

} // namespace weft::detail::vulkan_impl
