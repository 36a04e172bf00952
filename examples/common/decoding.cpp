#include "decoding.hpp"

#include "files.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace example {
namespace {

/// Reports the bytes that follow the text `valid`.
[[noreturn]] void refuse(const std::string& path, std::string_view valid,
                         const std::string& encoding) {
    const auto line =
        std::max(std::ranges::count(valid, '\n'), std::ranges::count(valid, '\r')) + 1;
    throw std::runtime_error(path + ':' + std::to_string(line) + ": this is not valid " + encoding +
                             "; name the file's encoding, as in --encoding WINDOWS-1252 or "
                             "--encoding UTF-16");
}

} // namespace

std::string read_text(const std::string& path, const std::optional<std::string>& named) {
    const std::string encoding = named.value_or("UTF-8");
    const auto opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw std::runtime_error("there is no encoding named \"" + encoding +
                                 "\"; iconv --list names them");
    const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened,
                                                                                      iconv_close);
    // Some encodings hold a letter back in case a mark follows. No input at all releases it.
    std::string bytes = read_file(path), text;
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
        text.append(block.data(), to);
        if (invalid) refuse(path, text, encoding);
    }
    // glibc lets through what lies past U+10FFFF.
    const auto beyond = std::ranges::adjacent_find(
        text, [](unsigned char a, unsigned char b) { return (a << 8 | b) >= 0xf490; });
    if (beyond != text.end()) refuse(path, std::string(text.begin(), beyond), encoding);
    return text;
}

} // namespace example
