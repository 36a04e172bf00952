// Entity resolution, and the string measures under it.
#pragma once

#include <weft/linkage/accuracy.hpp>
#include <weft/linkage/assessment.hpp>
#include <weft/linkage/cluster_members.hpp>
#include <weft/linkage/cluster_numbers.hpp>
#include <weft/linkage/comparator.hpp>
#include <weft/linkage/custom.hpp>
#include <weft/linkage/infer_fields.hpp>
#include <weft/linkage/model_file.hpp>
#include <weft/linkage/packed_strings.hpp>
#include <weft/linkage/resolve.hpp>
#include <weft/linkage/scorer.hpp>
#include <weft/linkage/strings.hpp>
#include <weft/weft.hpp>
