// The CSV files that weft-link writes.
#pragma once

#include "outcome.hpp"

#include <functional>
#include <string_view>

namespace linker {

using text_sink = std::function<void(std::string_view)>;

void write_clusters(const outcome& found, const text_sink& out);
void write_pairs(const outcome& found, const text_sink& out);

} // namespace linker
