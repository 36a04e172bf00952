#include "files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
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
    // Renaming over a link would replace it, where the user means to write through it.
    std::error_code ignored;
    const fs::file_status earlier = fs::status(path_, ignored);
    if (fs::exists(earlier) && !fs::is_regular_file(earlier)) {
        stream_ = std::fopen(path_.c_str(), "wb");
    } else {
        target_ = fs::exists(earlier) ? fs::canonical(path_) : fs::path(path_);
        draft_ = target_.parent_path() / (".weft-" + std::to_string(std::random_device{}()));
        stream_ = std::fopen(draft_.c_str(), "wbx");
    }
    if (stream_ == nullptr) fail("cannot write", path_);
    if (fs::is_regular_file(earlier)) fs::permissions(draft_, earlier.permissions(), ignored);
}

draft_file::~draft_file() {
    std::fclose(stream_);
    std::error_code ignored;
    fs::remove(draft_, ignored);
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

void replace_file(const std::string& path, std::string_view bytes) {
    draft_file out(path);
    out.write(bytes);
    out.commit();
}

} // namespace example
