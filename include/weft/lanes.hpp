// The vocabulary of portable functors, without any system.
#pragma once

#include <weft/lanes/atomics.hpp>
#include <weft/lanes/bits.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/debug.hpp>
#include <weft/lanes/functional.hpp>
#include <weft/lanes/iterator_memory.hpp>
#include <weft/lanes/local_array.hpp>
#include <weft/lanes/math.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/printf.hpp>
#include <weft/lanes/random.hpp>
#include <weft/lanes/struct_memory.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/tuples.hpp>
#include <weft/lanes/varying.hpp>
