// Whole files.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/platform.hpp>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace weft::detail {

struct close_file {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using open_file = std::unique_ptr<std::FILE, close_file>;

/// The bytes of a file or a pipe. Nothing, with the cause in `errno`, if it cannot be read.
inline std::optional<std::string> read_whole(const std::filesystem::path& path) {
    std::string bytes;
    std::error_code no_size;
    if (const auto size = std::filesystem::file_size(path, no_size); !no_size) bytes.reserve(size);
    const open_file in(platform::open_file(path.c_str(), "rb"));
    char block[16384];
    while (in && !std::feof(in.get()) && !std::ferror(in.get()))
        bytes.append(block, std::fread(block, 1, sizeof block, in.get()));
    if (!in || std::ferror(in.get())) return {};
    return bytes;
}

[[noreturn]] inline void refuse_reading(const std::filesystem::path& path, int cause) {
    throw unreadable_file(
        message("cannot read ", path.string(), ": ", std::generic_category().message(cause)));
}

inline std::string read_required(const std::filesystem::path& path) {
    if (auto bytes = read_whole(path)) return std::move(*bytes);
    refuse_reading(path, errno);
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
        if (folder.generic_string().starts_with("/proc/") && folder.filename() == "fd") {
            const std::string name = file.filename().string();
            int descriptor = -1;
            if (folder.string().starts_with(fs::canonical("/proc/self", ignored).string() + '/'))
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

/// A file that appears whole on `commit`, or else stays as it was. It writes through a link. A
/// device, a pipe or an open file such as /dev/stdout is not replaced, but written to. Each failure
/// is an `error` that names the path.
class draft_file {
public:
    /// `announce` hears the draft's name before that file exists.
    explicit draft_file(std::filesystem::path path, void (*announce)(const std::string&) = nullptr)
        : path_(std::move(path)) {
        namespace fs = std::filesystem;
        std::error_code failure, ignored;
        const destination end = destination_of(path_, failure);
        if (failure) fail(failure);
        if (end.is_stream) {
            open(end.descriptor >= 0 ? platform::stream_of(end.descriptor)
                                     : platform::open_file(path_.c_str(), "ab"));
            return;
        }
        target_ = end.file;
        // The clock tells apart processes of other machines or containers that have this one's id.
        static std::atomic<unsigned> drafts{0};
        draft_ = target_.parent_path() /
                 message(".weft-", platform::process_id(), '-', drafts++, '-',
                         std::chrono::system_clock::now().time_since_epoch().count());
        if (announce != nullptr) announce(draft_.string());
        open(platform::open_file(draft_.c_str(), "wbx"));
        if (const fs::file_status earlier = fs::status(target_, ignored); fs::exists(earlier))
            fs::permissions(draft_, earlier.permissions(), ignored);
    }

    ~draft_file() {
        stream_.reset(); // Windows removes no open file
        std::error_code ignored;
        std::filesystem::remove(draft_, ignored);
    }

    void write(std::string_view bytes) {
        if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail(errno);
    }

    /// Brings all to the disk, so that a crash after `commit` loses nothing. Finish every file of a
    /// set before committing any.
    void finish() {
        if (std::fflush(stream_.get()) != 0) fail(errno);
        if (!draft_.empty() && !platform::bring_to_disk(stream_.get())) fail(errno);
    }

    void commit() {
        if (std::fclose(stream_.release()) != 0) fail(errno);
        std::error_code failure;
        if (!draft_.empty()) std::filesystem::rename(draft_, target_, failure);
        if (failure) fail(failure);
    }

private:
    void open(std::FILE* stream) {
        if (stream == nullptr) fail(errno);
        stream_.reset(stream);
    }

    [[noreturn]] void fail(int cause) const {
        fail(std::error_code(cause, std::generic_category()));
    }

    [[noreturn]] void fail(std::error_code cause) const {
        throw error(message("cannot write ", path_.string(), ": ", cause.message()));
    }

    std::filesystem::path path_, target_, draft_;
    open_file stream_;
};

/// Gives a file all of `bytes`, or throws and leaves it as it was.
inline void replace_file(draft_file&& file, std::string_view bytes) {
    file.write(bytes);
    file.finish();
    file.commit();
}

} // namespace weft::detail
