// The calls on arrays that the ranks of an MPI communicator share.
#pragma once

#include <weft/distributed/communicator.hpp>
#include <weft/distributed/connected_components.hpp>
#include <weft/distributed/group_by.hpp>
#include <weft/distributed/inner_join.hpp>
#include <weft/distributed/mpi.hpp>
#include <weft/distributed/scan.hpp>
#include <weft/distributed/share.hpp>
#include <weft/distributed/sort.hpp>
#include <weft/weft.hpp>
