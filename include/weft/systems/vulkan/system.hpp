// The vulkan system.
#pragma once

#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/groups/launch.hpp>
#include <weft/systems/vulkan/primitives/compact.hpp>
#include <weft/systems/vulkan/primitives/for_each.hpp>
#include <weft/systems/vulkan/primitives/reduce.hpp>
#include <weft/systems/vulkan/primitives/reduce_by_key.hpp>
#include <weft/systems/vulkan/primitives/scan.hpp>
#include <weft/systems/vulkan/primitives/sort.hpp>
