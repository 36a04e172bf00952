// The pictures of the report.
#pragma once

#include "html.hpp"

#include <weft/linkage/model.hpp>

namespace linker {

/// A table cell with a bar to the left or right of its middle, which is full at `largest`.
html weight_bar(double weight, double largest);

/// A table cell with a bar that fills this share of it.
html share_bar(double share);

html histogram_chart(const weft::linkage::weight_histogram& histogram,
                     weft::linkage::thresholds bands);

} // namespace linker
