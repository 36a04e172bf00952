#include "text.hpp"

#include "files.hpp"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace example {
namespace {

/// Reports the bytes that follow the text `valid`.
[[noreturn]] void refuse(const std::string& path, std::string_view valid,
                         const std::string& encoding) {
    const auto line = std::ranges::count(valid, '\n') + 1;
    throw std::runtime_error(path + ':' + std::to_string(line) + ": this is not valid " + encoding +
                             "; name the file's encoding, as in --encoding WINDOWS-1252 or "
                             "--encoding UTF-16");
}

std::string read_converted(const std::string& path, const std::string& encoding) {
    const auto opened = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw std::runtime_error("there is no encoding named \"" + encoding +
                                 "\"; iconv --list names them");
    const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened,
                                                                                      iconv_close);
    // Some encodings hold a letter back in case a mark follows. No input at all releases it.
    std::string bytes = read_file(path), text;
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
    return text;
}

struct character {
    utf8proc_int32_t code = -1;
    utf8proc_ssize_t size = 0; ///< In bytes. Not positive at the end, or where bytes are not UTF-8.
};

const utf8proc_uint8_t* bytes_of(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

character character_at(std::string_view text, std::size_t offset) {
    character found;
    text.remove_prefix(offset);
    found.size = utf8proc_iterate(bytes_of(text), std::ssize(text), &found.code);
    return found;
}

std::string_view valid_prefix(std::string_view text) {
    std::size_t end = 0;
    while (character_at(text, end).size > 0)
        end += character_at(text, end).size;
    return text.substr(0, end);
}

utf8proc_int32_t plain_form(utf8proc_int32_t code, void*) {
    constexpr utf8proc_int32_t curly_apostrophe = 0x2019, zero_width_space = 0x200b;
    if (code == curly_apostrophe) return '\'';
    return code == zero_width_space ? ' ' : code;
}

std::string folded(const std::string& path, std::string_view text) {
    constexpr int options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    utf8proc_uint8_t* result = nullptr;
    const auto size =
        utf8proc_map_custom(bytes_of(text), std::ssize(text), &result,
                            static_cast<utf8proc_option_t>(options), plain_form, nullptr);
    const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
    if (size == UTF8PROC_ERROR_INVALIDUTF8) refuse(path, valid_prefix(text), "UTF-8");
    if (size < 0) throw std::runtime_error(path + ": " + utf8proc_errmsg(size));
    return {result, result + size};
}

bool forms_words(character c) {
    const auto category = utf8proc_category(c.code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL; // L, M, Nd, Nl
}

} // namespace

std::string read_words(const std::string& path, const std::optional<std::string>& encoding) {
    const std::string text =
        folded(path, encoding ? read_converted(path, *encoding) : read_file(path));
    std::string words = " ";
    for (std::size_t i = 0; i < text.size();) {
        const character c = character_at(text, i);
        const bool inner_apostrophe =
            c.code == '\'' && words.back() != ' ' && forms_words(character_at(text, i + 1));
        if (forms_words(c) || inner_apostrophe)
            words.append(text, i, c.size);
        else
            words += ' ';
        i += c.size;
    }
    words += ' ';
    return words;
}

} // namespace example
