// Tracing a check or a print. The shader sends the number of its site and the bits of its values.
#pragma once

#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/debug.hpp>
#include <weft/lanes/report.hpp>
#include <weft/systems/vulkan/trace/engine.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace weft::detail::vulkan_impl {

/// What the host knows of a report before it is made. Sites last as long as the process.
class report_sites {
public:
    /// It is a hash, so that a shader has the same text in every run and stays in the disk cache.
    static std::uint32_t number_of(const report& made) {
        site wanted{
            made.text, made.kind == channel::bounds ? current_rules.call.names("") : "", {}};
        std::copy(std::begin(made.types), std::end(made.types), wanted.types.begin());
        auto number = static_cast<std::uint32_t>(std::hash<std::string>{}(wanted.text) +
                                                 std::hash<std::string>{}(wanted.functor));
        const std::lock_guard lock(mutex_);
        while (known().try_emplace(number, wanted).first->second != wanted)
            ++number;
        return number;
    }

    /// The report that a shader has sent from a site, but for the bits of its values.
    static report at(std::uint32_t number, channel kind) {
        const std::lock_guard lock(mutex_);
        const auto found = known().find(number);
        if (found == known().end())
            throw device_error("vulkan: a shader has overwritten the reports of checks and prints");
        report made{found->second.text.c_str(), found->second.functor.c_str(), kind, {}, {}};
        std::ranges::copy(found->second.types, made.types);
        return made;
    }

private:
    struct site {
        std::string text, functor;
        std::array<shown, report::most_values> types;

        bool operator==(const site&) const = default;
    };

    static std::map<std::uint32_t, site>& known() {
        static auto* const sites = new std::map<std::uint32_t, site>; // static objects may use it
        return *sites;
    }

    static inline std::mutex mutex_;
};

/// The bits of a plain value. They travel as two words, which needs no feature of the device.
inline trace_id trace_plain_bits(std::uint64_t bits) {
    trace& out = trace::current();
    const trace_id low = out.number(static_cast<std::uint32_t>(bits), role::argument);
    const trace_id high = out.number(static_cast<std::uint32_t>(bits >> 32), role::argument);
    return out.expression(scalar::pair, "uvec2({0}, {1})", trace_ids(low, high));
}

/// `bits_of(k)` traces the bits of each value of `made`.
template <class Bits>
void trace_report(const report& made, const Bits& bits_of) {
    trace& out = trace::current();
    const auto kind = static_cast<std::uint32_t>(made.kind);
    out.needs.channels[kind] = true;
    out.statement("if (open_report({0}, {n}u)) {",
                  trace_ids(out.expression(scalar::i32, "{n}", trace_ids(), kind)),
                  report_sites::number_of(made));
    for (std::uint32_t k = 0; k < report::most_values && made.types[k] != shown::nothing; ++k)
        out.statement("report_value({n}u, {0});", trace_ids(bits_of(k)), k);
    out.statement("}");
}

inline void trace_plain_report(const report& made) {
    trace_report(made, [&](std::uint32_t k) { return trace_plain_bits(made.bits[k]); });
}

/// The thread's rules, for as long as it traces `functor`, or a kernel's own code if that is null.
inline effect_rules rules_in_a_trace(lazy_name functor) {
    return {.must_be_pure = current_rules.must_be_pure, .call = {{functor}, trace_plain_report}};
}

template <class Value>
trace_id trace_bits(const Value& value) {
    if constexpr (is_varying<Value>)
        return to_bits(value.storage());
    else
        return trace_plain_bits(report::bits_of(static_cast<shown_type<Value>>(value)));
}

} // namespace weft::detail::vulkan_impl

template <std::derived_from<weft::detail::vulkan_impl::traced_lanes> Engine>
struct weft::detail::reporter<Engine> {
    template <class... Values>
    static void send(channel kind, const char* text, const Values&... values) {
        const std::array<vulkan_impl::trace_id, sizeof...(Values)> bits{
            vulkan_impl::trace_bits(values)...};
        vulkan_impl::trace_report({text, nullptr, kind, {shown_as<shown_type<Values>>...}, {}},
                                  [&](std::uint32_t k) { return bits[k]; });
    }

    /// `access()` where `is_within` holds. The result depends on the report, so the writer leaves
    /// that out wherever it leaves out a load.
    template <class Access, class Index>
    static auto guard(const varying<bool, Engine>& is_within, const Access& access,
                      const char* text, const Index& index, std::size_t size) {
        using namespace vulkan_impl;
        trace& out = trace::current();
        const auto before = static_cast<std::ptrdiff_t>(out.operations.size());
        decltype(access()) got{};
        weft::if_(is_within, [&] { got = access(); });
        const bool is_atomic =
            std::any_of(out.operations.begin() + before, out.operations.end(),
                        [](const operation& op) { return op.kind == role::atomic; });
        const report made{
            text, nullptr, channel::bounds, {shown_as<shown_type<Index>>, shown::natural}, {}};
        const trace_id index_bits = trace_bits(index), size_bits = trace_plain_bits(size);
        out.needs.channels[static_cast<std::size_t>(channel::bounds)] = true;
        const variable<bool> confirmed{
            out.add(is_atomic ? role::atomic : role::load, scalar::boolean,
                    "confirm_index({0}, {1}, {2}, {n}u)",
                    trace_ids(is_within.storage().id, index_bits, size_bits),
                    report_sites::number_of(made))};
        return weft::select(varying<bool, Engine>(computed{}, op::copy{}, confirmed), got,
                            decltype(got){});
    }
};
