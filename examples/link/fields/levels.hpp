// The levels of fields whose values are too long for those of their kind.
#pragma once

#include "../input/sheet.hpp"
#include "choice.hpp"

#include <weft/linkage/level.hpp>

#include <optional>
#include <span>
#include <vector>

namespace linker {

/// Nothing, if the default levels of its kind suit the field.
std::optional<std::vector<weft::linkage::level>> levels_for_prose(const field_choice& field,
                                                                  std::span<const sheet> files);

} // namespace linker
