// Compiled shaders and pipelines, kept between runs.
//
// A file holds a checksum, the whole key and the value, and appears by renaming. So one that is
// damaged, half written or another key's is a miss, as is a folder that cannot be written.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

namespace weft::detail {

/// Sixteen hexadecimal digits.
inline std::string digest_of(std::string_view bytes) {
    char digits[17];
    std::snprintf(digits, sizeof digits, "%016zx", std::hash<std::string_view>{}(bytes));
    return digits;
}

/// Nothing, with the cause in `errno`, if the file cannot be read.
inline std::optional<std::string> read_whole(const std::filesystem::path& path) {
    std::ifstream in(path, std::ios::binary);
    std::string bytes;
    char block[16384];
    while (in.read(block, sizeof block).gcount() > 0)
        bytes.append(block, static_cast<std::size_t>(in.gcount()));
    return in.eof() ? std::optional(bytes) : std::nullopt;
}

/// Gives a file all of `bytes`, or leaves it as it was and returns why.
inline std::error_code write_whole(const std::filesystem::path& path, std::string_view bytes) {
    std::error_code failure, ignored;
    std::filesystem::create_directories(path.parent_path(), failure);
    if (failure) return failure;
    std::string draft = path.string() + ".XXXXXX";
    const int descriptor = mkstemp(draft.data());
    if (descriptor < 0) return {errno, std::generic_category()};
    close(descriptor);
    if (std::ofstream out(draft, std::ios::binary); out << bytes << std::flush)
        std::filesystem::rename(draft, path, failure);
    else
        failure = {errno, std::generic_category()};
    if (failure) std::filesystem::remove(draft, ignored);
    return failure;
}

class cache_entry {
public:
    cache_entry(std::string_view key, std::string_view extension)
        : key_(message(key.size(), "\n", key)), path_(folder()) {
        if (!path_.empty()) path_ /= message(digest_of(key), extension);
    }

    std::optional<std::string> load() const {
        const std::string file = read_whole(path_).value_or("");
        const std::size_t digits = digest_of("").size();
        if (file.size() < digits) return {};
        const std::string_view rest = std::string_view(file).substr(digits);
        if (!file.starts_with(digest_of(rest)) || !rest.starts_with(key_)) return {};
        return std::string(rest.substr(key_.size()));
    }

    void store(std::string_view value) const {
        const std::string rest = message(key_, value);
        if (path_.empty()) return;
        [[maybe_unused]] const std::error_code costs_only_time =
            write_whole(path_, digest_of(rest) + rest);
    }

private:
    static std::filesystem::path folder() {
        using std::filesystem::path;
        if (const auto own = environment("WEFT_CACHE_DIR"); !own.empty()) return own;
        if (const auto all = environment("XDG_CACHE_HOME"); !all.empty()) return path(all) / "weft";
        if (const auto home = environment("HOME"); !home.empty()) return path(home) / ".cache/weft";
        return {};
    }

    std::string key_;
    std::filesystem::path path_;
};

} // namespace weft::detail
