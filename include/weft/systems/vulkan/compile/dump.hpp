// Writing each shader into the folder that `WEFT_DUMP_SHADERS` names.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>
#include <weft/systems/vulkan/device/disk_cache.hpp>
#include <weft/systems/vulkan/trace/functor.hpp>
#include <weft/systems/vulkan/trace/trace.hpp>

#include <cctype>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace weft::detail::vulkan_impl {

/// The words of a label, joined by underscores.
inline std::string file_stem(std::string_view label) {
    constexpr std::size_t longest = 100; // with the digest, well within a file name's 255 bytes
    std::string stem;
    for (const char c : label.substr(0, longest)) {
        const bool is_kept = std::isalnum(static_cast<unsigned char>(c)) != 0;
        if (is_kept || !stem.ends_with('_')) stem += is_kept ? c : '_';
    }
    return stem.substr(0, stem.find_last_not_of('_') + 1);
}

/// The file's name has those of the kernel and its functors, and its first line has them in full.
inline void dump_shader(std::string_view text, std::string_view kernel, const trace& call) {
    const std::filesystem::path folder = environment("WEFT_DUMP_SHADERS");
    if (folder.empty()) return;
    std::string label;
    write_label(label, kernel, call);
    const std::string functors =
        call.functors.empty() ? "" : file_stem(label.substr(kernel.size() + 2)) + "-";
    const auto path = folder / message(kernel, "-", functors, digest_of(text), ".comp");
    try {
        write_into_folder(path, message("// ", label, "\n", text));
    } catch (const error& failure) {
        throw error(message("WEFT_DUMP_SHADERS: ", failure.what()));
    }
}

} // namespace weft::detail::vulkan_impl
