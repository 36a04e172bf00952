// The avx2 system: vector tile kernels under the host's primitives.
#pragma once

#include <weft/systems/avx2/compact.hpp>
#include <weft/systems/avx2/driver.hpp>
#include <weft/systems/avx2/for_each.hpp>
#include <weft/systems/avx2/groups.hpp>
#include <weft/systems/avx2/reduce.hpp>
#include <weft/systems/avx2/reduce_by_key.hpp>
#include <weft/systems/avx2/reports.hpp>
#include <weft/systems/avx2/scan.hpp>
#include <weft/systems/avx2/sort.hpp>
#include <weft/systems/avx2/vetting.hpp>
#include <weft/systems/host/primitives.hpp>
