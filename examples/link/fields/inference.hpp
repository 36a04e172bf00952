// Chooses fields for a user who has named none.
#pragma once

#include "../input/sheet.hpp"
#include "choice.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace linker {

struct inference {
    std::vector<field_choice> fields;
    std::vector<std::string> left_out; ///< Each column, with the reason.
};

/// `id_columns` has that of each file, or is empty.
inference infer_fields(std::span<const sheet> files, std::span<const std::size_t> id_columns);

} // namespace linker
