// The pipelines of a device, found by the trace that they carry out.
#pragma once

#include <weft/core/error.hpp>
#include <weft/systems/vulkan/compile/compiler.hpp>
#include <weft/systems/vulkan/compile/dump.hpp>
#include <weft/systems/vulkan/compile/group_rules.hpp>
#include <weft/systems/vulkan/compile/writer.hpp>
#include <weft/systems/vulkan/device/logical_device.hpp>
#include <weft/systems/vulkan/device/pipeline.hpp>
#include <weft/systems/vulkan/device/spirv.hpp>
#include <weft/systems/vulkan/trace/fixed_functor.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace weft::detail::vulkan_impl {

/// What a trace does not say about its kernel.
struct kernel_traits {
    const char* name;
    std::uint32_t parameter_bytes; ///< The kernel's own push constants, before the traced ones.
    bool uses_subgroups = true;
    /// The user has written all of it, so its loops are unrolled in the trace.
    bool is_whole = false;
    const fixed_functor* fixed = nullptr;
};

/// A shader for all traces with one list of operations, and its literals as they were then.
struct program {
    struct literal {
        trace_id id;
        std::uint64_t bits;
    };

    pipeline_recipe recipe;
    std::vector<literal> literals;
    std::vector<trace_id> twins; ///< For each number, the first that has always been equal to it.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> equal_numbers; ///< The same, as pairs.
    std::vector<argument_slot> arguments;
    std::uint32_t argument_words = 0;
    std::uint32_t push_words = 0;
    const pipeline* pipelines[2] =
        {}; ///< For any tiles and for whole ones, made when first needed.

    bool serves(const trace& call) const {
        return std::all_of(literals.begin(), literals.end(),
                           [&](const literal& fixed) { return holds(fixed, call); }) &&
               std::all_of(equal_numbers.begin(), equal_numbers.end(), [&](const auto& pair) {
                   return call.numbers[pair.first] == call.numbers[pair.second];
               });
    }

    static bool holds(const literal& fixed, const trace& call) {
        return call.numbers[call.operations[fixed.id].count] == fixed.bits;
    }
};

/// What stands in for the trace of a `fixed_functor`.
struct fixed_program {
    fixed_functor::identity which;
    program built;
    std::vector<std::uint64_t> numbers;
    std::string label;
};

class program_cache {
public:
    static constexpr std::uint32_t most_push_bytes = 256;
    static constexpr std::uint32_t most_buffer_bytes = 16384; ///< Any device's uniform buffer.

    explicit program_cache(const logical_device& device) : device_(device) {}

    const pipeline& pipeline_for(const pipeline_recipe& recipe) {
        std::unique_lock all(pipelines_mutex_);
        pipeline_slot& slot = pipelines_[recipe.key()];
        all.unlock();
        const std::lock_guard own(slot.mutex);
        return slot.made ? *slot.made : slot.made.emplace(device_, recipe);
    }

    const pipeline& pipeline_of(program& built, bool whole_tiles) {
        const pipeline*& made = built.pipelines[whole_tiles ? 1 : 0];
        if (made == nullptr) made = &specialised(built.recipe, whole_tiles);
        return *made;
    }

    /// A driver takes tenths of a second for a pipeline, so another thread may start on one that a
    /// call will need. If that fails, `pipeline_of` tries again, and throws.
    void compile_ahead(const program& built, bool whole_tiles) {
        if (built.pipelines[whole_tiles ? 1 : 0] != nullptr) return;
        std::erase_if(ahead_, [](const std::future<void>& each) {
            return each.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
        });
        ahead_.push_back(std::async(
            [this, recipe = built.recipe, whole_tiles] { specialised(recipe, whole_tiles); }));
    }

    /// Null if no call has had these operations.
    program* find(const trace& call) {
        const auto found = programs_.find(bytes_of(call.operations));
        return found != programs_.end() ? &found->second : nullptr;
    }

    fixed_program* find(const fixed_functor::identity& which) {
        const auto found = std::ranges::find(fixed_, which, &fixed_program::which);
        return found != fixed_.end() ? &*found : nullptr;
    }

    program& add(const trace& call, const kernel_traits& kernel, const program* earlier) {
        program built = build(call, kernel, earlier);
        return programs_[std::string(bytes_of(call.operations))] = std::move(built);
    }

    fixed_program& add_fixed(const trace& call, const kernel_traits& kernel, std::string label) {
        return fixed_.emplace_back(fixed_program{kernel.fixed->which, build(call, kernel, nullptr),
                                                 call.numbers, std::move(label)});
    }

private:
    struct pipeline_slot {
        std::mutex mutex;
        std::optional<pipeline> made;
    };

    const pipeline& specialised(pipeline_recipe recipe, bool whole_tiles) {
        const VkSpecializationMapEntry whole{0, 0, sizeof(VkBool32)};
        const VkBool32 value[] = {whole_tiles ? VK_TRUE : VK_FALSE};
        recipe.constants = {&whole, 1};
        recipe.constant_bytes = bytes_of(value);
        return pipeline_for(recipe);
    }

    /// At first, divisors and small integers are literals. Once one of them has changed, only the
    /// divisors that have not stay so, which ends the compiling.
    ///
    /// A group's kernel is unrolled, and differs in two ways. Its offsets, which are multiples of
    /// 64, are literals too, and a literal becomes an argument only if it has changed itself. And
    /// it names one pointer many times, so arguments that are equal are passed once. If a later
    /// call breaks one of these assumptions, the kernel is compiled again without that one.
    ///
    /// All numbers of a fixed functor are literals, but for its members.
    program build(const trace& call, const kernel_traits& kernel, const program* earlier) {
        if (kernel.is_whole) {
            require_uniform_collectives(call);
            require_shared_memory(call, device_);
        }
        std::vector<bool> has_held(call.operations.size());
        if (earlier != nullptr)
            for (const program::literal& fixed : earlier->literals)
                has_held[fixed.id] = program::holds(fixed, call);
        const auto is_literal = [&](trace_id id) {
            const operation& op = call.operations[id];
            if (kernel.fixed != nullptr)
                return op.kind != role::argument && !is_real(op.type) &&
                       !kernel.fixed->is_mark(call.numbers[op.count], is_wide(op.type));
            if (earlier != nullptr)
                return has_held[id] && (op.kind == role::divisor || kernel.is_whole);
            if (op.kind != role::number || is_real(op.type)) return op.kind == role::divisor;
            const std::uint64_t bits = call.numbers[op.count];
            return bits + 255 <= 510 || (kernel.is_whole && bits % 64 == 0 && bits <= 65536);
        };
        program built;
        find_twins(built, call, kernel.is_whole, earlier);
        const std::uint32_t push_room =
            (std::min(device_.physical.limits.maxPushConstantsSize, most_push_bytes) -
             kernel.parameter_bytes) /
            4;
        glsl_writer written(call, device_, push_room, is_literal, built.twins);
        const std::size_t buffer_bytes = 4 * std::size_t{written.argument_words};
        if (buffer_bytes > most_buffer_bytes)
            throw invalid_argument(
                message("vulkan: ", kernel.name, " has ", buffer_bytes,
                        " bytes of arguments, but the limit is ", most_buffer_bytes,
                        ", and each use of a number or a pointer counts; put large tables in an "
                        "allocation, and make long loops with weft::while_"));
        dump_shader(written.text, kernel.name, call);

        built.arguments = std::move(written.arguments);
        built.argument_words = written.argument_words;
        built.push_words = std::clamp(written.argument_words, 1u, push_room);
        for (const trace_id id : written.literals)
            built.literals.push_back({id, call.numbers[call.operations[id].count]});
        static constexpr descriptor more{0, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
        built.recipe = {.name = kernel.name,
                        .code = compile_glsl(written.text, kernel.name),
                        .descriptors = {&more, built.argument_words > push_room ? 1u : 0u},
                        .push_bytes = kernel.parameter_bytes + 4 * built.push_words,
                        .full_subgroups = kernel.uses_subgroups};
        return built;
    }

    static void find_twins(program& built, const trace& call, bool shares, const program* earlier) {
        std::map<std::tuple<trace_id, scalar, std::uint64_t>, trace_id> firsts;
        for (trace_id id = 0; id < call.operations.size(); ++id) {
            const operation& op = call.operations[id];
            trace_id twin = id;
            if (shares && op.kind <= role::argument) {
                const trace_id before = earlier != nullptr ? earlier->twins[id] : 0;
                twin =
                    firsts.try_emplace({before, op.type, call.numbers[op.count]}, id).first->second;
            }
            built.twins.push_back(twin);
            if (twin != id) built.equal_numbers.emplace_back(call.operations[twin].count, op.count);
        }
    }

    /// Of the length and a sample of the operations, since every call pays for it. Traces that
    /// agree there are few, and are told apart by comparing them.
    struct hash_operations {
        using is_transparent = void;

        std::size_t operator()(std::string_view bytes) const {
            const std::size_t count = bytes.size() / sizeof(operation);
            std::size_t hash = count;
            for (std::size_t k = 0; k < count; k += 1 + count / 128) {
                operation op{};
                std::memcpy(&op, bytes.data() + k * sizeof op, sizeof op);
                hash = 31 * hash + (reinterpret_cast<std::uintptr_t>(op.text) ^ op.count);
            }
            return hash;
        }
    };

    const logical_device& device_;
    std::mutex pipelines_mutex_;
    std::unordered_map<std::string, pipeline_slot> pipelines_;
    std::unordered_map<std::string, program, hash_operations, std::equal_to<>> programs_;
    std::list<fixed_program> fixed_;
    std::vector<std::future<void>> ahead_; ///< Last, so that its threads end first.
};

} // namespace weft::detail::vulkan_impl
