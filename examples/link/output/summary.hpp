// A run as JSON, for the programs that come after it.
#pragma once

#include "../stopwatch.hpp"
#include "outcome.hpp"

#include <string>

namespace linker {

std::string summary_json(const outcome& found, const run_facts& run);

} // namespace linker
