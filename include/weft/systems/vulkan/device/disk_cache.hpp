// Compiled shaders and pipelines, kept between runs.
//
// A file holds a checksum, the whole key and the value, and appears by renaming. So one that is
// damaged, half written or another key's is a miss, as is a folder that cannot be written.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/core/error.hpp>
#include <weft/core/files.hpp>
#include <weft/systems/vulkan/tuning.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace weft::detail::vulkan_impl {

/// Sixteen hexadecimal digits.
inline std::string digest_of(std::string_view bytes) {
    char digits[17];
    std::snprintf(digits, sizeof digits, "%016zx", std::hash<std::string_view>{}(bytes));
    return digits;
}

/// Makes the folder too. It does not wait for the disk: an entry that a crash has damaged is not
/// used.
inline void write_into_folder(const std::filesystem::path& path, std::string_view bytes) {
    std::error_code ignored; // writing reports it
    std::filesystem::create_directories(path.parent_path(), ignored);
    draft_file file(path);
    file.write(bytes);
    file.commit();
}

/// Removes the entries that were used longest ago until the others fit. Other files stay.
inline void evict_from(const std::filesystem::path& folder, std::uintmax_t most_bytes) {
    namespace fs = std::filesystem;
    std::error_code failure; // another process may evict too
    std::multimap<fs::file_time_type, fs::path, std::greater<>> entries;
    for (fs::directory_iterator file(folder, failure); file != end(file); file.increment(failure)) {
        const std::string stem = file->path().stem().string();
        const fs::path extension = file->path().extension();
        if ((extension == ".shader" || extension == ".pipeline") &&
            stem.size() == digest_of("").size() &&
            stem.find_first_not_of("0123456789abcdef") == std::string::npos)
            entries.emplace(file->last_write_time(failure), file->path());
    }
    std::uintmax_t bytes = 0;
    for (const auto& [used, file] : entries) {
        if (const std::uintmax_t size = fs::file_size(file, failure); !failure) bytes += size;
        if (bytes > most_bytes) fs::remove(file, failure);
    }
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
        std::error_code ignored; // the folder may be read-only
        std::filesystem::last_write_time(path_, std::filesystem::file_time_type::clock::now(),
                                         ignored);
        return std::string(rest.substr(key_.size()));
    }

    void store(std::string_view value) const {
        const std::string rest = message(key_, value);
        if (path_.empty()) return;
        // The folder is read at a process's first entry, and whenever it has written the slack.
        constexpr std::uintmax_t slack = vulkan_tuning::cache_bytes / 8;
        static std::atomic<std::uintmax_t> written = slack;
        if (written.fetch_add(rest.size()) + rest.size() >= slack) {
            written = rest.size();
            evict_from(path_.parent_path(), vulkan_tuning::cache_bytes - slack);
        }
        try {
            write_into_folder(path_, digest_of(rest) + rest);
        } catch (const error&) { // NOLINT(bugprone-empty-catch): a lost entry costs only time
        }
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

} // namespace weft::detail::vulkan_impl
