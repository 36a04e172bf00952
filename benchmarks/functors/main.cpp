// Users' lanewise functors on one thread of avx2, beside the same loops in plain C++.
#include "../contest.hpp"
#include "argmin.hpp"
#include "loops.hpp"
#include "maths.hpp"

#include <weft/weft.hpp>

#include <cstddef>
#include <cstdio>
#include <string>

int main(int argc, char** argv) {
    using namespace bench;
    if (weft::backend::available().front().name() != weft::avx2::name) {
        std::puts("These benchmarks need a processor with AVX2");
        return 0;
    }
    const auto one_thread = weft::context<weft::avx2>(1).make_current();
    const auto one_cpu_thread = weft::context<weft::cpu>(1).make_current();
    return run_contest(argc, argv, {"functors", yardstick::best, "", "fast-math", "plain"}, [] {
        for (const std::size_t n : {100'003, 8'000'009}) {
            enter_loops(n);
            enter_maths<float>(n);
            enter_maths<double>(n);
            enter_argmin<u32, u32>(n);
            enter_argmin<float, u32>(n);
            enter_argmin<float, u64>(n);
            enter_argmin<double, u64>(n);
        }
        return weft::parallel<weft::avx2>::capabilities().device + ", 1 thread";
    });
}
