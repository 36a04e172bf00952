#include "decoding.hpp"

#include "formats.hpp"

#include <weft/core/files.hpp>

#define ZLIB_CONST
#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utf8proc.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <new>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

namespace example {
namespace {

using namespace std::string_view_literals;
using weft::linkage::detail::chunking;

/// The encoding of 16 or 32 bits that the first bytes show, for a message. Without a byte-order
/// mark such a file may pass for UTF-8, with a zero beside each letter.
std::string_view wide_encoding_of(std::string_view bytes) {
    if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
    if (bytes.size() < 4 || (bytes[0] == 0) == (bytes[1] == 0)) return {};
    if (bytes[0] == 0) return bytes[2] == 0 ? "UTF-16BE" : "";
    return bytes[3] != 0 ? "" : bytes[2] == 0 ? "UTF-32LE" : "UTF-16LE";
}

/// A thread reads or checks this many bytes at a time, which is a huge page.
constexpr std::size_t chunk_bytes = 1 << 21;

/// Threads share a large file, since faulting in its memory takes longer than the reading.
file_text bytes_of(const std::string& path) {
    std::error_code no_size;
    const std::uintmax_t size = std::filesystem::file_size(path, no_size);
    if (no_size || size <= chunk_bytes) return file_text(weft::detail::read_required(path));
    file_text bytes;
    bytes.resize(size);
    chunking{size, chunk_bytes}.for_each([&](std::size_t, std::size_t first, std::size_t end) {
        std::ifstream in(path, std::ios::binary);
        if (!in.seekg(static_cast<std::streamoff>(first))
                 .read(&bytes[first], static_cast<std::streamsize>(end - first)))
            throw std::runtime_error(
                "cannot read " + path + ": " +
                (in.eof() ? "it has changed" : std::generic_category().message(errno)));
    });
    return bytes;
}

/// The bytes of all members of a gzip file.
file_text inflated(const std::string& path, std::string_view packed) {
    z_stream stream{};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
    file_text bytes;
    std::array<char, 65536> block;
    for (int status = Z_OK;
         status != Z_STREAM_END || packed.find_first_not_of('\0') != packed.npos;) {
        if (status == Z_STREAM_END) inflateReset(&stream);
        const auto given = static_cast<uInt>(std::min(packed.size(), block.size()));
        stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
        stream.avail_in = given;
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = block.size();
        status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK && status != Z_STREAM_END)
            throw std::runtime_error(path + " is compressed with gzip, and is " +
                                     (status == Z_BUF_ERROR ? "cut short" : "damaged"));
        packed.remove_prefix(given - stream.avail_in);
        bytes.append({block.data(), block.size() - stream.avail_out});
    }
    return bytes;
}

/// It ends in a byte that is no UTF-8 where the bytes stop being valid.
file_text converted(file_text bytes, const std::string& encoding) {
    const auto opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw std::runtime_error("there is no encoding named \"" + encoding +
                                 "\"; iconv --list names them");
    const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened,
                                                                                      iconv_close);
    // Some encodings hold a letter back in case a mark follows. No input at all releases it.
    file_text text;
    text.reserve(bytes.size());
    char* from = bytes.data();
    std::size_t unread = bytes.size();
    for (bool ended = false; !ended;) {
        ended = unread == 0;
        std::array<char, 65536> block;
        char* to = block.data();
        std::size_t room = block.size();
        const auto status = iconv(converter.get(), ended ? nullptr : &from, &unread, &to, &room);
        const bool invalid = status == static_cast<std::size_t>(-1) && errno != E2BIG;
        text.append({block.data(), to});
        if (invalid) {
            text.push_back('\xff');
            break;
        }
    }
    return text;
}

/// The first byte from `at` to `end` that starts no character of UTF-8, or else the text's size.
std::size_t first_fault(std::string_view text, std::size_t at, std::size_t end) {
    const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    for (utf8proc_int32_t code = 0; at < end;) {
        const auto size =
            bytes[at] < 0x80 ? 1 : utf8proc_iterate(bytes + at, std::ssize(text.substr(at)), &code);
        if (size < 0) return at;
        at += static_cast<std::size_t>(size);
    }
    return text.size();
}

/// The text up to its first fault among the bytes from `from` to `to`.
std::string_view valid_start(std::string_view text, std::size_t from, std::size_t to) {
    const chunking chunks{to - from, chunk_bytes};
    const auto next_start = [&](std::size_t at) {
        while (at > 0 && at < text.size() && (text[at] & 0xc0) == 0x80)
            ++at;
        return at;
    };
    std::vector<std::size_t> faults(chunks.count() + 1, text.size());
    chunks.for_each([&](std::size_t chunk, std::size_t first, std::size_t end) {
        faults[chunk] = first_fault(text, next_start(from + first), next_start(from + end));
    });
    return text.substr(0, std::ranges::min(faults));
}

bool is_gzipped(std::string_view bytes) {
    return bytes.starts_with("\x1f\x8b");
}

struct text_checks {
    const std::string& path;
    const std::optional<std::string>& named;
    std::string flag;

    void require_text(std::string_view bytes) const {
        if (const auto format = binary_format_of(bytes))
            throw std::runtime_error(path + " is " + std::string(format->name) +
                                     ", which this program cannot read; " +
                                     std::string(format->remedy));
        if (const std::string wide(wide_encoding_of(bytes)); !named && !wide.empty())
            throw std::runtime_error(path + " looks like " + wide + "; give " + flag + wide);
    }

    void require_valid(std::string_view text, std::size_t from, std::size_t to) const {
        const std::string_view valid = valid_start(text, from, to);
        if (valid.size() == text.size()) return;
        std::size_t line = 1;
        for (std::size_t i = 0; i < valid.size(); ++i)
            line +=
                valid[i] == '\r' || (valid[i] == '\n' && (i == 0 || valid[i - 1] != '\r')) ? 1 : 0;
        throw std::runtime_error(path + ':' + std::to_string(line) + ": this is not valid " +
                                 named.value_or("UTF-8") + "; name the file's encoding, as in " +
                                 flag + "WINDOWS-1252");
    }
};

std::shared_ptr<const char> mapping_of(const std::string& path, std::size_t size) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    void* const data = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    const int cause = errno;
    if (file >= 0) close(file);
    if (data == MAP_FAILED) weft::detail::refuse_reading(path, cause);
    return {static_cast<const char*>(data), [data, size](const char*) { munmap(data, size); }};
}

} // namespace

file_text read_text(const std::string& path, const std::optional<std::string>& named,
                    std::string_view scope) {
    const text_checks checks{path, named, "--encoding " + std::string(scope)};
    file_text text = bytes_of(path);
    if (is_gzipped(text)) text = inflated(path, text);
    checks.require_text(text);
    if (named) text = converted(std::move(text), *named);
    checks.require_valid(text, 0, text.size());
    return text;
}

text_part::text_part(const std::string& path, const std::optional<std::string>& named,
                     std::string_view scope, double from, double to) {
    std::error_code no_size;
    size_ = std::filesystem::file_size(path, no_size);
    if (to - from < 1 && !named && !no_size && size_ > 0) mapped_ = mapping_of(path, size_);
    if (!mapped_ || is_gzipped(*this)) {
        mapped_ = nullptr;
        whole_ = read_text(path, named, scope);
        return;
    }
    const text_checks checks{path, named, "--encoding " + std::string(scope)};
    const auto byte_at = [this](double share) {
        return static_cast<std::size_t>(share * static_cast<double>(size_));
    };
    checks.require_text(*this);
    checks.require_valid(*this, byte_at(from), byte_at(to));
}

} // namespace example
