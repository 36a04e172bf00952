// The primitives of cpu and avx2. They cut their input into tiles, and leave the loops within a
// tile to the system's *tile kernels*, which take `on<System>` first:
//
//     for_each_tile, transform_tile, reduce_tile, scan_tile   those primitives, on one thread
//     mark_tile          sets a bit for each element that passes a test
//     compact_tile       copies the elements whose bit is set
//     reduce_runs_tile   folds each run of values that ends at a set bit
//     scan_runs_tile     scans each such run
//     copy_bytes         `memcpy`, which may stream past the cache
//     fence_stores       orders such stores before the thread reports back
#pragma once

#include <weft/systems/host/compact.hpp>
#include <weft/systems/host/for_each.hpp>
#include <weft/systems/host/reduce.hpp>
#include <weft/systems/host/reduce_by_key.hpp>
#include <weft/systems/host/scan.hpp>
#include <weft/systems/host/scan_by_key.hpp>
#include <weft/systems/host/sort.hpp>
