// The vulkan system.
#pragma once

#include <weft/systems/vulkan/compact.hpp>
#include <weft/systems/vulkan/driver.hpp>
#include <weft/systems/vulkan/for_each.hpp>
#include <weft/systems/vulkan/reduce.hpp>
#include <weft/systems/vulkan/reduce_by_key.hpp>
#include <weft/systems/vulkan/scan.hpp>
#include <weft/systems/vulkan/sort.hpp>
