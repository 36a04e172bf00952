// The cuda system.
#pragma once

#include <weft/systems/cuda/compact.hpp>
#include <weft/systems/cuda/driver.hpp>
#include <weft/systems/cuda/for_each.hpp>
#include <weft/systems/cuda/groups.hpp>
#include <weft/systems/cuda/interop.hpp>
#include <weft/systems/cuda/reduce.hpp>
#include <weft/systems/cuda/reduce_by_key.hpp>
#include <weft/systems/cuda/scan.hpp>
#include <weft/systems/cuda/scan_by_key.hpp>
#include <weft/systems/cuda/sort.hpp>
#include <weft/systems/cuda/vetting.hpp>
