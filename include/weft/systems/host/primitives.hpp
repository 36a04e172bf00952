// The primitives of every host system, which supplies the tile kernels.
#pragma once

#include <weft/systems/host/compact.hpp>
#include <weft/systems/host/for_each.hpp>
#include <weft/systems/host/reduce.hpp>
#include <weft/systems/host/reduce_by_key.hpp>
#include <weft/systems/host/scan.hpp>
#include <weft/systems/host/sort.hpp>
