// A kernel of GLSL, completed by traced functions, and ready to dispatch.
#pragma once

#include <weft/core/divide_up.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/systems/vulkan/compile/programs.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>
#include <weft/systems/vulkan/primitives/tile_shape.hpp>
#include <weft/systems/vulkan/runtime.hpp>
#include <weft/systems/vulkan/trace/functor.hpp>
#include <weft/systems/vulkan/trace/reports.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <span>
#include <string_view>

namespace weft::detail::vulkan_impl {

inline constexpr const char* group_glsl =
#include <weft/systems/vulkan/primitives/group.glsl>
    ;

/// Kernels count in 32 bits.
inline std::uint32_t kernel_size(std::string_view name, std::size_t n) {
    if (n > UINT32_MAX)
        throw invalid_argument(
            message("vulkan: ", name, " takes at most ", UINT32_MAX, " elements, not ", n));
    return static_cast<std::uint32_t>(n);
}

using description = function_ref<trace&>;

/// It holds the runtime's lock for as long as it lives.
class kernel {
public:
    /// `describe` includes GLSL that defines `void run()`, and traces the functions it calls.
    kernel(vulkan_runtime& runtime, const kernel_traits& traits, description describe)
        : runtime_(runtime), lock_(runtime.lock()), parameter_bytes_(traits.parameter_bytes) {
        const rules_scope traced(rules_in_a_trace(nullptr));
        const auto whole = [&, this](trace& out) {
            describe(out);
            complete(out, traits);
        };
        if (traits.fixed != nullptr)
            take_fixed(traits, whole);
        else
            take_traced(traits, whole);
    }

    /// The most groups of one dispatch, if each has that much work.
    std::uint32_t max_groups(std::size_t words_each) const {
        return static_cast<std::uint32_t>(
            std::clamp<std::size_t>(runtime_.commands.most_words() / words_each, 1,
                                    runtime_.device.physical.limits.maxComputeWorkGroupCount[0]));
    }

    void compile_ahead() const { runtime_.programs.compile_ahead(*program_, false); }

    template <class Parameters>
    void dispatch(std::size_t groups, std::size_t words, const Parameters& parameters) const {
        record(groups, words, parameters, false, false);
    }

    /// Runs a group for each tile of `n` elements. Each adds `first_group` to its number. With
    /// `last_waits`, a last tile that is not whole starts only when all others have ended.
    template <class Parameters>
    void dispatch_tiles(std::size_t n, tile_shape tile, Parameters parameters,
                        bool last_waits = false) const {
        const std::size_t tile_words = tile.size() * tile.words_each;
        const std::size_t tiles = divide_up(n, tile.size()),
                          whole_tiles = n >= tile.whole_from ? n / tile.size() : 0;
        if (whole_tiles > 0 && tiles > whole_tiles) {
            // Both pipelines compile at once, and nothing is recorded if either fails.
            runtime_.programs.compile_ahead(*program_, true);
            runtime_.programs.pipeline_of(*program_, false);
        }
        for (std::uint32_t& next = parameters.first_group; next < tiles;) {
            const bool are_whole = next < whole_tiles;
            const auto groups = static_cast<std::uint32_t>(std::min<std::size_t>(
                (are_whole ? whole_tiles : tiles) - next, max_groups(tile_words)));
            record(groups, groups * tile_words, parameters, are_whole,
                   next > 0 && (are_whole || !last_waits));
            next += groups;
        }
    }

private:
    template <class Parameters>
    void record(std::size_t groups, std::size_t words, const Parameters& parameters,
                bool whole_tiles, bool continues) const {
        std::memcpy(runtime_.arguments.data(), &parameters, sizeof parameters);
        const std::string_view push(runtime_.arguments.data(), push_bytes());
        runtime_.commands.dispatch(runtime_.programs.pipeline_of(*program_, whole_tiles),
                                   {&more_, more_.range > 0 ? 1u : 0u}, push,
                                   {static_cast<std::uint32_t>(groups), 1, 1}, words,
                                   runtime_.label, continues);
    }

    void take_traced(const kernel_traits& traits, description whole) {
        trace& call = runtime_.call;
        call.record(whole);
        program_ = runtime_.programs.find(call);
        if (program_ == nullptr) require_repeatable(call, whole);
        if (program_ == nullptr || !program_->serves(call))
            program_ = &runtime_.programs.add(call, traits, program_);
        pass_arguments([&](const argument_slot& slot) { return &call.numbers[slot.number]; });
        pass_constants(call);
        write_label(runtime_.label, traits.name, call);
    }

    void take_fixed(const kernel_traits& traits, description whole) {
        const fixed_functor& functor = *traits.fixed;
        fixed_program* known = runtime_.programs.find(functor.which);
        if (known == nullptr) {
            functor.with_marks([&] { runtime_.call.record(whole); });
            write_label(runtime_.label, traits.name, runtime_.call);
            known = &runtime_.programs.add_fixed(runtime_.call, traits, runtime_.label);
        }
        program_ = &known->built;
        pass_arguments([&](const argument_slot& slot) {
            return functor.value_of(known->numbers[slot.number], slot.wide);
        });
        runtime_.label = known->label;
    }

    std::size_t push_bytes() const {
        return parameter_bytes_ + 4 * std::size_t{program_->push_words};
    }

    /// Adds what the device is like, and `main`, which also reports a device that has misbehaved.
    void complete(trace& out, const kernel_traits& traits) const {
        const VkPhysicalDeviceVulkan12Properties& floats = runtime_.device.physical.v12;
        const bool doubles = out.needs.doubles;
        out.define("SUBGROUP", runtime_.subgroup_size());
        out.define("WIDE_BALLOTS", runtime_.subgroup_size() > 32 || runtime_.tuning.wide_ballots);
        out.define("HAS_INT64", runtime_.device.features.core.shaderInt64);
        out.define("RECONVERGES",
                   traits.uses_subgroups && runtime_.device.features.subgroups_reconverge);
        out.define("STRICT_FLOATS", floats.shaderSignedZeroInfNanPreserveFloat32 &
                                        floats.shaderRoundingModeRTEFloat32);
        out.define("STRICT_DOUBLES", doubles ? floats.shaderSignedZeroInfNanPreserveFloat64 &
                                                   floats.shaderRoundingModeRTEFloat64
                                             : 0);
        out.define("PARAMETER_BYTES", traits.parameter_bytes);
        const auto report = [&](const char* text, vulkan_runtime::fault what) {
            out.statement(text, trace_ids(out.number(runtime_.faults, role::argument)), what);
        };
        out.function("void main()", [&] {
            runtime_.reports.connect(out);
            if (traits.uses_subgroups && !runtime_.device.features.full_subgroups())
                report("if (gl_NumSubgroups != SUBGROUPS) { store32({0}, {n}u); return; }",
                       vulkan_runtime::partial_subgroups);
            out.statement("run();");
            if (runtime_.cuts_loops())
                report("if (loops_were_cut()) store32({0}, {n}u);", vulkan_runtime::cut_loops);
        });
    }

    static void require_repeatable(const trace& call, description describe) {
        if (!call.is_repeatable(describe))
            throw invalid_argument(
                message("vulkan: the functor traces differently the second time. ",
                        lane_variable_advice, ". A functor may not change its own members"));
    }

    template <class ValueOf>
    void pass_arguments(const ValueOf& value_of) {
        std::string& bytes = runtime_.arguments;
        bytes.assign(parameter_bytes_ + 4 * std::size_t{std::max(program_->argument_words, 1u)},
                     '\0');
        for (const argument_slot& slot : program_->arguments)
            std::memcpy(&bytes[parameter_bytes_ + 4 * std::size_t{slot.word}], value_of(slot),
                        slot.wide ? 8 : 4);
        if (bytes.size() > push_bytes()) {
            const buffer_place place = runtime_.memory.place_of(runtime_.more_arguments, 0);
            runtime_.commands.write(std::string_view(bytes).substr(push_bytes()), place);
            more_ = {place.buffer, place.offset, program_cache::most_buffer_bytes};
        }
    }

    void pass_constants(const trace& call) {
        if (call.constants.size() > program_cache::most_buffer_bytes)
            throw invalid_argument(message("vulkan: a constant has at most ",
                                           program_cache::most_buffer_bytes, " bytes"));
        if (!call.constants.empty())
            runtime_.commands.write(call.constants,
                                    runtime_.memory.place_of(runtime_.constants, 0));
    }

    vulkan_runtime& runtime_;
    std::unique_lock<std::mutex> lock_;
    std::uint32_t parameter_bytes_;
    program* program_ = nullptr;
    VkDescriptorBufferInfo more_{};
};

} // namespace weft::detail::vulkan_impl
