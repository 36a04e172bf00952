// Markup that cannot take in a user's text unescaped.
#pragma once

#include <string>
#include <string_view>

namespace linker {

class html {
public:
    html() = default;

    /// Text, which stays text.
    html(std::string_view text);
    html(const std::string& text) : html(std::string_view(text)) {}
    html(const char* text) : html(std::string_view(text)) {}

    /// `opening` is our own: a name and any attributes, such as `td class=n`.
    template <class... Parts>
    static html tag(std::string_view opening, const Parts&... parts) {
        html made;
        made.markup_.append("<").append(opening).append(">");
        ((made += parts), ...);
        made.markup_.append("</").append(opening.substr(0, opening.find(' '))).append(">");
        return made;
    }

    html& operator+=(const html& more) {
        markup_ += more.markup_;
        return *this;
    }

    const std::string& markup() const { return markup_; }

private:
    std::string markup_;
};

inline html::html(std::string_view text) {
    for (const char c : text) {
        if (c == '&')
            markup_ += "&amp;";
        else if (c == '<')
            markup_ += "&lt;";
        else if (c == '>')
            markup_ += "&gt;";
        else if (c == '"')
            markup_ += "&quot;";
        else if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t')
            markup_ += "\ufffd";
        else
            markup_ += c;
    }
}

} // namespace linker
