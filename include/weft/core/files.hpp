// Whole files.
#pragma once

#include <weft/core/error.hpp>

#include <atomic>
#include <cerrno>
#include <charconv>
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

/// Where the bytes that are written to a path end up.
struct destination {
    /// The path with its links followed, to a file that need not exist.
    std::filesystem::path file;
    /// Whether it is a device, a pipe or a file that a process holds open. None of these may be
    /// replaced.
    bool is_stream = false;
    /// The descriptor of this process that the path names, as /dev/stdout does; or -1.
    int descriptor = -1;
};

inline destination destination_of(const std::filesystem::path& path, std::error_code& failure) {
    namespace fs = std::filesystem;
    constexpr int most_links = 40; // as many as Linux follows
    std::error_code ignored;
    fs::path file = fs::absolute(path, failure);
    for (int links = 0; !failure && links <= most_links; ++links) {
        const fs::path folder = fs::canonical(file.parent_path(), failure);
        if (failure) break;
        file = folder / file.filename();
        if (folder.native().starts_with("/proc/") && folder.filename() == "fd") {
            const std::string name = file.filename();
            int descriptor = -1;
            if (folder.native().starts_with(fs::canonical("/proc/self", ignored).native() + '/'))
                std::from_chars(name.data(), name.data() + name.size(), descriptor);
            return {file, true, descriptor};
        }
        const fs::file_status status = fs::symlink_status(file, ignored);
        if (fs::is_directory(status)) failure = std::make_error_code(std::errc::is_a_directory);
        if (!fs::is_symlink(status))
            return {file, fs::exists(status) && !fs::is_regular_file(status)};
        file = folder / fs::read_symlink(file, failure);
    }
    if (!failure) failure = std::make_error_code(std::errc::too_many_symbolic_link_levels);
    return {};
}

/// Gives a file all of `bytes`, or leaves it as it was and returns why. It writes through a link.
inline std::error_code write_whole(const std::filesystem::path& path, std::string_view bytes) {
    namespace fs = std::filesystem;
    static std::atomic<unsigned> drafts{0};
    std::error_code failure, ignored;
    const destination end = destination_of(path, failure);
    if (failure) return failure;
    if (end.is_stream) return std::make_error_code(std::errc::not_supported);
    const fs::path& target = end.file;
    const fs::file_status earlier = fs::status(target, ignored);

    const fs::path draft = message(target.string(), ".", getpid(), "-", drafts++);
    std::ofstream out(draft, std::ios::binary);
    if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions(), ignored);
    out << bytes;
    out.close();
    if (out)
        fs::rename(draft, target, failure);
    else
        failure = {errno, std::generic_category()};
    if (failure) fs::remove(draft, ignored);
    return failure;
}

} // namespace weft::detail
