// Memory, lanes, the primitives, and every system that this file is built with.
#pragma once

#include <weft/backend.hpp>
#include <weft/lanes.hpp>
#include <weft/parallel.hpp>
