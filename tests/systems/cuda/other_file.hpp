// What reports_test.cu shares with other_file.cu, which is compiled on its own.
#pragma once

#include <weft/weft.hpp>

namespace test {

/// Both files have its kernel.
struct checks_one_index {
    unsigned wrong;

    __device__ void operator()(unsigned i) const { weft::check(i != wrong, "a shared kernel"); }
};

void run_in_other_file(unsigned n, checks_one_index f);
void print_in_other_file(unsigned n);

} // namespace test
