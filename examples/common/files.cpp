#include "files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <stdexcept>
#include <system_error>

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
    std::array<char, 65536> block;
    while (!std::feof(in.get())) {
        const std::size_t count = std::fread(block.data(), 1, block.size(), in.get());
        if (std::ferror(in.get())) fail("cannot read", path);
        bytes.append(block.data(), count);
    }
    return bytes;
}

void replace_file(const std::string& path, std::string_view bytes) {
    // Renaming over a link or a device would replace it, where the user means to write through it.
    std::error_code ignored;
    const fs::file_status earlier = fs::status(path, ignored);
    if (fs::exists(earlier) && !fs::is_regular_file(earlier))
        throw std::runtime_error("cannot write " + path + ": it is not a regular file");
    const fs::path target = fs::exists(earlier) ? fs::canonical(path) : fs::path(path);

    const fs::path draft =
        target.parent_path() / (".weft-" + std::to_string(std::random_device{}()));
    const file out(std::fopen(draft.c_str(), "wbx"));
    if (!out) fail("cannot write", path);
    if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions(), ignored);
    if (std::fwrite(bytes.data(), 1, bytes.size(), out.get()) != bytes.size() ||
        std::fflush(out.get()) != 0 || fsync(fileno(out.get())) != 0 ||
        std::rename(draft.c_str(), target.c_str()) != 0) {
        const int cause = errno;
        fs::remove(draft, ignored);
        fail("cannot write", path, cause);
    }
}

} // namespace example
