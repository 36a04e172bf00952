// A second file with device code that checks and prints.
#include "other_file.hpp"

namespace test {

void run_in_other_file(unsigned n, checks_one_index f) {
    weft::parallel<weft::cuda>::for_each(n, f);
}

void print_in_other_file(unsigned n) {
    weft::parallel<weft::cuda>::for_each(n,
                                         [] __device__(unsigned i) { weft::print("far {}", i); });
}

} // namespace test
