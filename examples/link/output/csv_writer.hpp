// Rows of CSV in which a user's text stays text.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace linker {

using text_sink = std::function<void(std::string_view)>;

class csv_writer {
public:
    /// Text of our own, which needs no care.
    csv_writer& plain(std::string_view cell) {
        held_.append(cell) += ',';
        return *this;
    }

    /// The user's. It gets an apostrophe if a spreadsheet would run it, or if `is_guarded`.
    csv_writer& text(std::string_view cell, bool is_guarded = false);

    void end_row() { held_.back() = '\n'; }

    const std::string& bytes() const { return held_; }

private:
    std::string held_;
};

/// Writes `n` rows, for each of which `add_cells(csv, k)` is called on some thread.
void write_rows(const text_sink& out, std::size_t n,
                const std::function<void(csv_writer&, std::size_t)>& add_cells);

inline void write_header(const text_sink& out, const std::function<void(csv_writer&)>& add_cells) {
    write_rows(out, 1, [&](csv_writer& csv, std::size_t) { add_cells(csv); });
}

} // namespace linker
