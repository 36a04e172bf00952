// Your own compute shaders, on the memory that the primitives use.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/divide_up.hpp>
#include <weft/core/error.hpp>
#include <weft/core/files.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/compile/compiler.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/shader/constants.hpp>
#include <weft/systems/vulkan/shader/memory.hpp>
#include <weft/systems/vulkan/shader/needs.hpp>
#include <weft/systems/vulkan/shader/reflection.hpp>
#include <weft/systems/vulkan/shader/run.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// Asks for SPIR-V to reach the driver although the validator rejects it.
inline constexpr struct unvalidated_t {
} unvalidated;

/// A compute shader with its constants and bindings. A dispatch queues behind the primitives of the
/// current context, with the values of that moment. A setter that throws has changed nothing.
class shader {
public:
    /// GLSL if the name ends in .comp or .glsl, and otherwise SPIR-V. Without an `entry` it takes
    /// the only compute entry point, or else "main".
    static shader from_file(const std::filesystem::path& path, std::string_view entry = {}) {
        return load(path, entry, true);
    }

    /// For SPIR-V that drivers run, but which breaks a rule of today's validator, as old compilers'
    /// control flow does. It must still be whole. A driver may crash on a module that is wrong.
    static shader from_file(const std::filesystem::path& path, unvalidated_t,
                            std::string_view entry = {}) {
        return load(path, entry, false);
    }

    /// `name` is what error messages call it.
    static shader from_glsl(std::string_view text, std::string_view name = "the shader") {
        return {detail::vulkan_impl::compile_glsl(std::string(text), name), {}, name, origin::glsl};
    }

    static shader from_spirv(std::span<const std::uint32_t> words, std::string_view entry = {}) {
        return {{words.begin(), words.end()}, entry, "the shader", origin::spirv};
    }

    /// Sets the first specialisation constants, in order of id. A value must fit its constant.
    /// In SPIR-V their ids must count from 0, since an optimiser may have left a gap.
    template <class... Numbers>
    shader& specialize(Numbers... values) {
        require_first_constants(sizeof...(values));
        detail::vulkan_impl::constant_values chosen = constants_;
        [[maybe_unused]] auto constant = interface_.constants.begin();
        ((chosen[constant->id] = detail::vulkan_impl::constant_bits(name_, *constant, values),
          ++constant),
         ...);
        return adopt(std::move(chosen));
    }

    template <class Number>
    shader& specialize_at(std::uint32_t id, Number value) {
        const auto& constants = interface_.constants;
        const auto constant = std::find_if(constants.begin(), constants.end(),
                                           [&](const auto& each) { return each.id == id; });
        if (constant == constants.end()) refuse("it has no specialisation constant ", id);
        detail::vulkan_impl::constant_values chosen = constants_;
        chosen[id] = detail::vulkan_impl::constant_bits(name_, *constant, value);
        return adopt(std::move(chosen));
    }

    /// Binds allocations or views to the first buffers, in order of set, binding and array element.
    /// A dispatch throws if one of them has since been freed, or moved by `resize`.
    template <range_on<vulkan>... Ranges>
    shader& bind(const Ranges&... ranges) {
        return bind_from(interface_.buffers, {detail::vulkan_impl::range_of(ranges)...},
                         chosen_by::order);
    }

    /// Binds one buffer, or the elements of an array of them.
    template <range_on<vulkan>... Ranges>
    shader& bind_at(std::uint32_t set, std::uint32_t binding, const Ranges&... ranges) {
        for (const auto& buffer : interface_.buffers)
            if (buffer.where.set == set && buffer.where.binding == binding)
                return bind_from({&buffer, 1}, {detail::vulkan_impl::range_of(ranges)...},
                                 chosen_by::number);
        refuse("it has no binding ", binding, " in set ", set);
    }

    /// Sets the push constants: one value for each member of the block, or one struct for all of
    /// it. An allocation or a view stands for its address, and is checked as a binding is.
    template <class... Values>
    shader& push(const Values&... values) {
        const std::initializer_list<detail::vulkan_impl::push_value> given{
            detail::vulkan_impl::push_value_of(values)...};
        std::string block = detail::vulkan_impl::push_block(name_, interface_, given);
        addresses_ = detail::vulkan_impl::addresses_in(name_, interface_, given, block);
        pushed_ = std::move(block);
        return *this;
    }

    /// Runs the fewest groups that cover `x` by `y` by `z` invocations.
    shader& dispatch(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
        const auto size = group_size();
        return dispatch_groups(detail::divide_up(x, size[0]), detail::divide_up(y, size[1]),
                               detail::divide_up(z, size[2]));
    }

    shader& dispatch_groups(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
        const detail::vulkan_impl::extent groups{checked_count(x, 0), checked_count(y, 1),
                                                 checked_count(z, 2)};
        if (interface_.uses_push && pushed_.size() < interface_.push_bytes)
            refuse("its ", interface_.push_bytes, " bytes of push constants have not been pushed");
        if (x == 0 || y == 0 || z == 0) return *this;

        detail::vulkan_impl::vulkan_runtime& runtime = detail::vulkan_impl::current_runtime();
        needs_.require_of(runtime.device, code_, name_);
        for (const auto& [member, memory] : addresses_)
            if (const char* const fault = detail::vulkan_impl::fault_of(memory, runtime))
                refuse("the memory of ", interface_.push_label(member), fault, ": push it again");
        std::vector<detail::vulkan_impl::descriptor> descriptors;
        std::vector<VkDescriptorBufferInfo> buffers;
        for (const auto& buffer : interface_.buffers) {
            if (!buffer.is_used) continue;
            descriptors.push_back(buffer.where);
            for (std::uint32_t k = 0; k < buffer.where.count; ++k)
                buffers.push_back(bound_to(runtime, buffer, k));
        }
        const detail::vulkan_impl::specialisation constants(interface_, constants_);
        const detail::vulkan_impl::pipeline_recipe recipe{
            name_,
            code_,
            interface_.entry.c_str(),
            descriptors,
            static_cast<std::uint32_t>(pushed_.size()),
            constants.entries,
            constants.bytes};
        if (runtime.cuts_loops() && needs_.has_loops())
            detail::vulkan_impl::run_guarded_shader(runtime, interface_, recipe, buffers, pushed_,
                                                    groups);
        else
            detail::vulkan_impl::run_shader(runtime, interface_, recipe, buffers, pushed_, groups);
        return *this;
    }

    /// The invocations of a group, under the current specialisation.
    std::array<std::uint32_t, 3> group_size() const { return interface_.group_size; }

private:
    using declared_buffer = detail::vulkan_impl::shader_interface::buffer;

    /// weft's own compiler keeps every declaration. An optimiser strips the unused ones.
    enum class origin { glsl, spirv };

    /// How a call has chosen a buffer: `bind` does by order, and `bind_at` by number.
    enum class chosen_by { order, number };

    struct bound_buffer {
        detail::vulkan_impl::bound_range range;
        std::optional<detail::vulkan_impl::vulkan_heap::lease>
            memory; ///< Nothing for an empty range.
        chosen_by choice;
    };

    shader(detail::vulkan_impl::spirv code, std::string_view entry, std::string_view name,
           origin from, bool validates = true)
        : name_(name), code_(std::move(code)), origin_(from) {
        detail::vulkan_impl::require_whole_spirv(code_, name_);
        if (validates) detail::vulkan_impl::require_valid_spirv(code_, name_);
        interface_ = detail::vulkan_impl::reflector(code_, entry, {}, name_).found;
        needs_ = {code_, interface_.entry};
    }

    static shader load(const std::filesystem::path& path, std::string_view entry, bool validates) {
        const std::string bytes = detail::read_required(path), name = path.string();
        std::string extension = path.extension().string();
        for (char& letter : extension)
            letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        if (extension == ".comp" || extension == ".glsl")
            return {detail::vulkan_impl::compile_glsl(bytes, name), entry, name, origin::glsl};
        return {detail::vulkan_impl::words_of(bytes), entry, name, origin::spirv, validates};
    }

    template <class... Reason>
    [[noreturn]] void refuse(const Reason&... reason) const {
        throw invalid_argument(detail::message(name_, ": ", reason...));
    }

    void require_first_constants(std::size_t count) const {
        const auto& constants = interface_.constants;
        const bool may_be_stripped = origin_ == origin::spirv;
        for (std::size_t k = 0; may_be_stripped && k < std::min(count, constants.size()); ++k)
            if (constants[k].id != k)
                refuse("it has no specialisation constant ", k,
                       ", which an optimiser may have stripped: write specialize_at(",
                       constants[k].id, ", value) for the next one");
        if (count > constants.size())
            refuse("it has ", constants.size(), " specialisation constants, not ", count);
    }

    shader& adopt(detail::vulkan_impl::constant_values chosen) {
        if (chosen != constants_)
            interface_ =
                detail::vulkan_impl::reflector(code_, interface_.entry, chosen, name_).found;
        constants_ = std::move(chosen);
        return *this;
    }

    shader& bind_from(std::span<const declared_buffer> buffers,
                      std::initializer_list<detail::vulkan_impl::bound_range> ranges,
                      chosen_by choice) {
        auto chosen = bound_;
        const auto* range = ranges.begin();
        for (const auto& buffer : buffers)
            for (std::uint32_t k = 0; k < buffer.where.count && range != ranges.end(); ++k) {
                const std::array place{buffer.where.set, buffer.where.binding, k};
                if (const auto earlier = bound_.find(place);
                    earlier != bound_.end() && earlier->second.choice != choice)
                    require_sure_order(buffer);
                chosen[place] = checked_binding(buffer, *range++, choice);
            }
        if (range != ranges.end())
            refuse(ranges.size(), " buffers are given, but it takes ", range - ranges.begin(),
                   origin_ == origin::spirv && choice == chosen_by::order
                       ? "; if an optimiser has stripped some, use bind_at for the others"
                       : "");
        bound_ = std::move(chosen);
        return *this;
    }

    /// If `bind` was given a range for a buffer that an optimiser has stripped, the others move up,
    /// and the last lands on a buffer that `bind_at` is meant for. Only that overlap shows it.
    void require_sure_order(const declared_buffer& buffer) const {
        const bool follows_gap =
            buffer.where.set != 0 ||
            std::cmp_not_equal(buffer.where.binding, &buffer - interface_.buffers.data());
        if (origin_ == origin::spirv && follows_gap)
            refuse(buffer.label(),
                   " is set by both bind and bind_at, and an optimiser may have stripped a buffer "
                   "before it: use bind_at for all");
    }

    bound_buffer checked_binding(const declared_buffer& buffer,
                                 detail::vulkan_impl::bound_range range, chosen_by choice) const {
        if (range.bytes == 0) return {range, std::nullopt, choice};
        detail::vulkan_impl::vulkan_runtime& runtime = detail::vulkan_impl::current_runtime();
        detail::vulkan_impl::descriptor_for(runtime, name_, buffer, range);
        const auto memory = runtime.memory.lease_of(range.data, range.bytes);
        if (!memory) refuse(buffer.label(), detail::vulkan_impl::outside_allocations);
        return {range, memory, choice};
    }

    VkDescriptorBufferInfo bound_to(const detail::vulkan_impl::vulkan_runtime& runtime,
                                    const declared_buffer& buffer, std::uint32_t element) const {
        const auto found = bound_.find({buffer.where.set, buffer.where.binding, element});
        if (found == bound_.end()) refuse("nothing is bound to ", buffer.label());
        if (const auto& memory = found->second.memory)
            if (const char* const fault = detail::vulkan_impl::fault_of(*memory, runtime))
                refuse("the memory of ", buffer.label(), fault, ": bind it again");
        return detail::vulkan_impl::descriptor_for(runtime, name_, buffer, found->second.range);
    }

    /// Invocations are numbered in 32 bits.
    std::uint32_t checked_count(std::size_t groups, unsigned axis) const {
        if (groups > UINT32_MAX / group_size()[axis])
            refuse(groups, " groups of ", group_size()[axis], " are more than ", UINT32_MAX,
                   " invocations along one axis");
        return static_cast<std::uint32_t>(groups);
    }

    std::string name_;
    detail::vulkan_impl::spirv code_;
    origin origin_;
    detail::vulkan_impl::shader_interface interface_;
    detail::vulkan_impl::shader_needs needs_;
    detail::vulkan_impl::constant_values constants_;
    std::map<std::array<std::uint32_t, 3>, bound_buffer> bound_; // by set, binding, element
    std::string pushed_;
    std::vector<detail::vulkan_impl::pushed_address> addresses_;
};

} // namespace weft
