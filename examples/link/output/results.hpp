// Writes all that was asked for.
#pragma once

#include "../options.hpp"
#include "../stopwatch.hpp"
#include "outcome.hpp"

namespace linker {

/// No file is replaced until all are on the disk.
void write_results(const outcome& found, const options& given, const run_facts& run);

} // namespace linker
