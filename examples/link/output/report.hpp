// The report: one page, with no scripts and nothing to fetch.
#pragma once

#include "outcome.hpp"

#include <string>

namespace linker {

std::string report_page(const outcome& found);

} // namespace linker
