// The CSV files that weft-link writes.
#pragma once

#include "csv_writer.hpp"
#include "outcome.hpp"

namespace linker {

// Of rows.
void write_clusters(const outcome& found, bool with_columns, const text_sink& out);
void write_merged(const outcome& found, const text_sink& out);

// Of pairs.
void write_pairs(const outcome& found, const text_sink& out);
void write_review(const outcome& found, const text_sink& out);

} // namespace linker
