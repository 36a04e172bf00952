// Which columns are compared, and as what.
#pragma once

#include "../input/sheet.hpp"

#include <weft/linkage/blocking.hpp>
#include <weft/linkage/schema.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linker {

using weft::linkage::field_kind;

struct field_choice {
    field_kind kind;
    /// For each file, the columns whose cells make the value.
    std::vector<std::vector<std::size_t>> columns;

    /// As the first file calls it, or another.
    std::string name(std::span<const sheet> files, std::size_t file = 0) const;

    /// The argument of `--field` that chooses it.
    std::string argument(std::span<const sheet> files) const;
};

/// From `COLUMN[+COLUMN...][=THOSE_OF_THE_SECOND_FILE]`.
std::vector<std::vector<std::size_t>> columns_named(std::string_view names,
                                                    std::span<const sheet> files);

/// From an argument of `--field`: such names, a colon and a kind.
field_choice parse_field(std::string_view argument, std::span<const sheet> files);

/// From an argument of `--block`: `FIELD[:LENGTH|:key|:word][+...]`.
weft::linkage::blocking_rule parse_rule(std::string_view argument,
                                        const weft::linkage::schema& fields);

/// The `--field` flags of them all, quoted for a shell.
std::string flags_for(std::span<const field_choice> fields, std::span<const sheet> files);

} // namespace linker
