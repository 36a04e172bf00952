// The cells and sections of the report.
#pragma once

#include "html.hpp"

namespace linker {

inline html cell(const html& content) {
    return html::tag("td", content);
}
inline html number(const html& content) {
    return html::tag("td class=n", content);
}
inline html heading(const html& content) {
    return html::tag("th", content);
}
inline html number_heading(const html& content) {
    return html::tag("th class=n", content);
}

inline html section(const char* title, const html& about, const html& content) {
    return html::tag("section", html::tag("h2", title), html::tag("p", about), content);
}

} // namespace linker
