#include "files.hpp"

#include "signals.hpp"

#include <weft/core/files.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace example {
namespace {

namespace fs = std::filesystem;

struct close_file {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using file = std::unique_ptr<std::FILE, close_file>;

[[noreturn]] void fail(const char* action, const std::string& path, int cause = errno) {
    throw std::system_error(cause, std::generic_category(), action + (' ' + path));
}

/// Opening a descriptor's file anew would lose its position, and fail for a socket.
std::FILE* stream_of(int descriptor) {
    const int mode = fcntl(descriptor, F_GETFL);
    errno = EBADF;
    return mode == -1 || (mode & O_ACCMODE) == O_RDONLY ? nullptr : fdopen(dup(descriptor), "wb");
}

bool is_same_regular_file(const std::string& a, const std::string& b) {
    std::error_code ignored;
    return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
}

} // namespace

std::string read_file(const std::string& path) {
    const file in(std::fopen(path.c_str(), "rb"));
    if (!in) fail("cannot read", path);
    std::string bytes;
    std::error_code no_size;
    if (const auto size = fs::file_size(path, no_size); !no_size) bytes.reserve(size);
    std::array<char, 65536> block;
    while (!std::feof(in.get())) {
        const std::size_t count = std::fread(block.data(), 1, block.size(), in.get());
        if (std::ferror(in.get())) fail("cannot read", path);
        bytes.append(block.data(), count);
    }
    return bytes;
}

draft_file::draft_file(std::string path) : path_(std::move(path)) {
    std::error_code failure, ignored;
    const weft::detail::destination end = weft::detail::destination_of(path_, failure);
    if (failure) fail("cannot write", path_, failure.value());
    if (end.is_stream) {
        stream_ = end.descriptor >= 0 ? stream_of(end.descriptor) : std::fopen(path_.c_str(), "ab");
        if (stream_ == nullptr) fail("cannot write", path_);
        return;
    }
    target_ = end.file;
    draft_ = target_.parent_path() / (".weft-" + std::to_string(std::random_device{}()));
    remove_on_signal(draft_);
    stream_ = std::fopen(draft_.c_str(), "wbx");
    if (stream_ == nullptr) {
        const int cause = errno;
        keep_on_signal(draft_);
        fail("cannot write", path_, cause);
    }
    if (const fs::file_status earlier = fs::status(target_, ignored); fs::exists(earlier))
        fs::permissions(draft_, earlier.permissions(), ignored);
}

draft_file::~draft_file() {
    std::fclose(stream_);
    std::error_code ignored;
    fs::remove(draft_, ignored);
    keep_on_signal(draft_);
}

void draft_file::write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size())
        fail("cannot write", path_);
}

void draft_file::finish() {
    if (std::fflush(stream_) != 0 || (!draft_.empty() && fsync(fileno(stream_)) != 0))
        fail("cannot write", path_);
}

void draft_file::commit() {
    finish();
    if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)
        fail("cannot write", path_);
}

void require_writable(const std::string& path) {
    std::error_code ignored;
    if (!fs::is_fifo(path, ignored))
        draft_file(path).finish(); // a reader would take it for the end
}

void require_apart(const std::vector<std::string>& outputs,
                   const std::vector<std::string>& inputs) {
    const auto refuse = [](const std::string& path, const char* harm, const std::string& other) {
        throw std::runtime_error("cannot write " + path + ": that would " + harm + ' ' + other +
                                 ", which this run also uses");
    };
    const auto destination_of = [](const std::string& path) {
        std::error_code failure; // writing reports it
        const weft::detail::destination found = weft::detail::destination_of(path, failure);
        return failure ? weft::detail::destination{path} : found;
    };
    for (auto path = outputs.begin(); path != outputs.end(); ++path) {
        const weft::detail::destination own = destination_of(*path);
        const char* const harm = own.is_stream ? "change" : "replace";
        for (const std::string& input : inputs)
            if (is_same_regular_file(*path, input)) refuse(*path, harm, input);
        // Two streams may be one, since each output is written whole in its turn.
        for (auto earlier = outputs.begin(); earlier != path; ++earlier)
            if (const weft::detail::destination other = destination_of(*earlier);
                !(own.is_stream && other.is_stream) &&
                (own.file == other.file || is_same_regular_file(*path, *earlier)))
                refuse(*path, harm, *earlier);
    }
}

bool is_standard_output(const std::string& path) {
    struct stat named{}, standard{};
    return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

void replace_file(const std::string& path, std::string_view bytes) {
    draft_file out(path);
    out.write(bytes);
    out.commit();
}

} // namespace example
