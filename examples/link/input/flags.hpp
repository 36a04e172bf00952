// The flags that settle what a file does not show about itself.
#pragma once

#include "../../common/command_line.hpp"
#include "file_column.hpp"
#include "sheet.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace linker {

/// Each takes `VALUE` for all files, or `FILE=VALUE` for one.
class reading_flags {
public:
    std::vector<std::string> inputs; ///< All files of the run. Set them once the line is parsed.

    explicit reading_flags(example::command_line& line);
    reading_flags(const reading_flags&) = delete;
    reading_flags& operator=(const reading_flags&) = delete;

    /// A truth file shares the encoding of the tables, and one that began as an output
    /// shares nothing.
    enum class file_role : std::uint8_t { table, truth, own_output };

    sheet_format format_of(const std::string& path, file_role role = file_role::table) const;
    spelling_hints hints_of(const std::string& path) const;

private:
    struct flag {
        std::string name;
        std::vector<std::string> arguments{};
    };

    static std::vector<std::string> own_values(const flag& which, const std::string& path);
    std::vector<std::string> shared_values(const flag& which) const;

    /// For a flag of which a file has one value.
    std::optional<std::string> value_of(const flag& which, const std::string& path,
                                        bool takes_shared = true) const;

    flag encoding_{"--encoding"}, delimiter_{"--delimiter"}, quotes_{"--quotes"},
        header_line_{"--header-line"}, date_order_{"--date-order"}, decimal_{"--decimal"};
};

} // namespace linker
