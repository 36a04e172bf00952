// Dense and sparse linear algebra, in float and double, on weft's memory.
#pragma once

#include <weft/linalg/dense.hpp>
#include <weft/linalg/dense_matrix.hpp>
#include <weft/linalg/factorizations.hpp>
#include <weft/linalg/sparse.hpp>
#include <weft/linalg/sparse_cholesky.hpp>
#include <weft/linalg/triplets.hpp>
#include <weft/linalg/views.hpp>
