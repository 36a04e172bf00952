// Writing each shader into the folder that `WEFT_DUMP_SHADERS` names.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/disk_cache.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <filesystem>
#include <string_view>

namespace weft::detail::vulkan_impl {

inline void dump_shader(std::string_view text, std::string_view name, const trace&) {
    const std::filesystem::path folder = environment("WEFT_DUMP_SHADERS");
    if (folder.empty()) return;
    const auto path = folder / message(name, "-", digest_of(text), ".comp");
    try {
        write_into_folder(path, text);
    } catch (const error& failure) {
        throw error(message("WEFT_DUMP_SHADERS: ", failure.what()));
    }
}

} // namespace weft::detail::vulkan_impl
