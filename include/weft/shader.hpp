// Your own compute shaders, on the memory that the primitives use.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/error.hpp>
#include <weft/core/files.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/systems.hpp>
#include <weft/systems/vulkan/compiler.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/reflection.hpp>
#include <weft/systems/vulkan/shader_constants.hpp>
#include <weft/systems/vulkan/shader_run.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <strings.h>

namespace weft {

/// A compute shader with its constants and bindings. A dispatch queues behind the primitives of the
/// current context, with the values of that moment. A setter that throws has changed nothing.
class shader {
public:
    /// GLSL if the name ends in .comp or .glsl, and otherwise SPIR-V. Without an `entry` it takes
    /// the only compute entry point, or else "main".
    static shader from_file(const std::filesystem::path& path, std::string_view entry = {}) {
        const std::string bytes = detail::read_required(path);
        const std::string extension = path.extension().string();
        if (strcasecmp(extension.c_str(), ".comp") == 0 ||
            strcasecmp(extension.c_str(), ".glsl") == 0)
            return {detail::compile_glsl(bytes, path.string()), entry, path.string()};
        return {detail::words_of(bytes), entry, path.string()};
    }

    /// `name` is what error messages call it.
    static shader from_glsl(std::string_view text, std::string_view name = "the shader") {
        return {detail::compile_glsl(std::string(text), name), {}, name};
    }

    static shader from_spirv(std::span<const std::uint32_t> words, std::string_view entry = {}) {
        return {{words.begin(), words.end()}, entry, "the shader"};
    }

    /// Sets the first specialisation constants, in order of id. A value must fit its constant.
    template <class... Numbers>
    shader& specialize(Numbers... values) {
        const auto& constants = interface_.constants;
        if (sizeof...(values) > constants.size())
            refuse("it has ", constants.size(), " specialisation constants, not ",
                   sizeof...(values));
        detail::constant_values chosen = constants_;
        [[maybe_unused]] auto constant = constants.begin();
        ((chosen[constant->id] = detail::constant_bits(name_, *constant, values), ++constant), ...);
        return adopt(std::move(chosen));
    }

    template <class Number>
    shader& specialize_at(std::uint32_t id, Number value) {
        const auto& constants = interface_.constants;
        const auto constant = std::find_if(constants.begin(), constants.end(),
                                           [&](const auto& each) { return each.id == id; });
        if (constant == constants.end()) refuse("it has no specialisation constant ", id);
        detail::constant_values chosen = constants_;
        chosen[id] = detail::constant_bits(name_, *constant, value);
        return adopt(std::move(chosen));
    }

    /// Binds allocations or views to the first buffers, in order of set, binding and array element.
    /// They must stay where they are until the last dispatch has been called.
    template <range_on<vulkan>... Ranges>
    shader& bind(const Ranges&... ranges) {
        return bind_from(interface_.buffers, {range_of(ranges)...});
    }

    /// Binds one buffer, or the elements of an array of them.
    template <range_on<vulkan>... Ranges>
    shader& bind_at(std::uint32_t set, std::uint32_t binding, const Ranges&... ranges) {
        for (const auto& buffer : interface_.buffers)
            if (buffer.where.set == set && buffer.where.binding == binding)
                return bind_from({&buffer, 1}, {range_of(ranges)...});
        refuse("it has no binding ", binding, " in set ", set);
    }

    /// Sets the push constants: one value for each member of the block, or one struct for all of
    /// it. An allocation or a view stands for its address.
    template <class... Values>
    shader& push(const Values&... values) {
        pushed_ = detail::push_block(name_, interface_, {detail::push_value_of(values)...});
        return *this;
    }

    /// Runs the fewest groups that cover `x` by `y` by `z` invocations.
    shader& dispatch(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
        const auto size = group_size();
        return dispatch_groups(detail::divide_up(x, size[0]), detail::divide_up(y, size[1]),
                               detail::divide_up(z, size[2]));
    }

    shader& dispatch_groups(std::size_t x, std::size_t y = 1, std::size_t z = 1) {
        const detail::extent groups{checked_count(x, 0), checked_count(y, 1), checked_count(z, 2)};
        if (interface_.uses_push && pushed_.size() < interface_.push_bytes)
            refuse("its ", interface_.push_bytes, " bytes of push constants have not been pushed");
        if (x == 0 || y == 0 || z == 0) return *this;

        detail::vulkan_runtime& runtime = detail::current_runtime();
        std::vector<detail::descriptor> descriptors;
        std::vector<VkDescriptorBufferInfo> buffers;
        for (const auto& buffer : interface_.buffers) {
            if (!buffer.is_used) continue;
            descriptors.push_back(buffer.where);
            for (std::uint32_t k = 0; k < buffer.where.count; ++k) {
                const auto range = bound_.find({buffer.where.set, buffer.where.binding, k});
                if (range == bound_.end()) refuse("nothing is bound to ", buffer.label());
                buffers.push_back(detail::descriptor_for(runtime, name_, buffer, range->second));
            }
        }
        const detail::specialisation constants(interface_, constants_);
        detail::run_shader(runtime, interface_,
                           {name_, code_, interface_.entry.c_str(), descriptors,
                            static_cast<std::uint32_t>(pushed_.size()), constants.entries,
                            constants.bytes},
                           buffers, pushed_, groups);
        return *this;
    }

    /// The invocations of a group, under the current specialisation.
    std::array<std::uint32_t, 3> group_size() const { return interface_.group_size; }

private:
    shader(detail::spirv code, std::string_view entry, std::string_view name)
        : name_(name), code_(std::move(code)) {
        detail::require_valid_spirv(code_, name_);
        interface_ = detail::reflector(code_, entry, {}, name_).found;
    }

    template <class... Reason>
    [[noreturn]] void refuse(const Reason&... reason) const {
        throw invalid_argument(detail::message(name_, ": ", reason...));
    }

    shader& adopt(detail::constant_values chosen) {
        if (chosen != constants_)
            interface_ = detail::reflector(code_, interface_.entry, chosen, name_).found;
        constants_ = std::move(chosen);
        return *this;
    }

    template <class Range>
    static detail::bound_range range_of(const Range& range) {
        return {range.data(), range.size() * sizeof(*range.data())};
    }

    shader& bind_from(std::span<const detail::shader_interface::buffer> buffers,
                      std::initializer_list<detail::bound_range> ranges) {
        auto chosen = bound_;
        const auto* range = ranges.begin();
        for (const auto& buffer : buffers)
            for (std::uint32_t k = 0; k < buffer.where.count && range != ranges.end();
                 ++k, ++range) {
                if (range->bytes > 0)
                    detail::descriptor_for(detail::current_runtime(), name_, buffer, *range);
                chosen[{buffer.where.set, buffer.where.binding, k}] = *range;
            }
        if (range != ranges.end())
            refuse(ranges.size(), " buffers are given, but it takes ", range - ranges.begin());
        bound_ = std::move(chosen);
        return *this;
    }

    /// Invocations are numbered in 32 bits.
    std::uint32_t checked_count(std::size_t groups, unsigned axis) const {
        if (groups > UINT32_MAX / group_size()[axis])
            refuse(groups, " groups of ", group_size()[axis], " are more than ", UINT32_MAX,
                   " invocations along one axis");
        return static_cast<std::uint32_t>(groups);
    }

    std::string name_;
    detail::spirv code_;
    detail::shader_interface interface_;
    detail::constant_values constants_;
    std::map<std::array<std::uint32_t, 3>, detail::bound_range> bound_; // by set, binding, element
    std::string pushed_;
};

} // namespace weft
