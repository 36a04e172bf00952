// Whole files.
#pragma once

#include <weft/core/error.hpp>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

namespace weft::detail {

/// Nothing, with the cause in `errno`, if the file cannot be read.
inline std::optional<std::string> read_whole(const std::filesystem::path& path) {
    std::ifstream in(path, std::ios::binary);
    std::string bytes;
    char block[16384];
    while (in.read(block, sizeof block).gcount() > 0)
        bytes.append(block, static_cast<std::size_t>(in.gcount()));
    return in.eof() ? std::optional(bytes) : std::nullopt;
}

inline std::string read_required(const std::filesystem::path& path) {
    if (auto bytes = read_whole(path)) return *bytes;
    throw invalid_argument(
        message("cannot read ", path.string(), ": ", std::generic_category().message(errno)));
}

/// Gives a file all of `bytes`, or leaves it as it was and returns why. It writes through a link.
inline std::error_code write_whole(const std::filesystem::path& path, std::string_view bytes) {
    namespace fs = std::filesystem;
    static std::atomic<unsigned> drafts{0};
    std::error_code failure, ignored;
    const fs::path target = fs::weakly_canonical(path, failure);
    if (failure) return failure;
    const fs::file_status earlier = fs::status(target, ignored);
    if (fs::exists(earlier) && !fs::is_regular_file(earlier))
        return std::make_error_code(fs::is_directory(earlier) ? std::errc::is_a_directory
                                                              : std::errc::not_supported);

    const fs::path draft = message(target.string(), ".", getpid(), "-", drafts++);
    std::ofstream out(draft, std::ios::binary);
    if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions(), ignored);
    if (out << bytes << std::flush)
        fs::rename(draft, target, failure);
    else
        failure = {errno, std::generic_category()};
    if (failure) fs::remove(draft, ignored);
    return failure;
}

} // namespace weft::detail
