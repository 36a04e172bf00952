// The report's sections on clusters.
#pragma once

#include "html.hpp"
#include "outcome.hpp"

namespace linker {

html cluster_sizes(const outcome& found);
html largest_clusters(const outcome& found);
html least_certain_clusters(const outcome& found);

} // namespace linker
