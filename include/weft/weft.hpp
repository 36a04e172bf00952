// Memory, lanes, the primitives, and every system that this file is built with.
#pragma once

#include <weft/backend.hpp>
#include <weft/groups.hpp>
#include <weft/lanes.hpp>
#include <weft/parallel.hpp>

#if WEFT_HAS_VULKAN
#include <weft/shader.hpp>
#endif
