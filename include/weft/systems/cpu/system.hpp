// The cpu system: scalar tile kernels under the host's primitives.
#pragma once

#include <weft/systems/cpu/compact.hpp>
#include <weft/systems/cpu/driver.hpp>
#include <weft/systems/cpu/for_each.hpp>
#include <weft/systems/cpu/groups.hpp>
#include <weft/systems/cpu/reduce.hpp>
#include <weft/systems/cpu/reduce_by_key.hpp>
#include <weft/systems/cpu/scan.hpp>
#include <weft/systems/host/primitives.hpp>
