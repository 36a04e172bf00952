// Thrust as its users call it, on the device or on TBB.
#pragma once

#include "workload.hpp"

#include <thrust/copy.h>
#include <thrust/functional.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstddef>
#include <string>

namespace bench {

template <class System, class T, class Policy>
void enter_thrust(workload<System, T>& work, const Policy on) {
    const std::size_t n = work.n;
    T *random = work.random.data(), *runs = work.runs.data(), *out = work.out.data(),
      *values = work.out_values.data();
    u32* numbers = work.numbers.data();
    const char* const name = "Thrust";
    const auto enter_with = [&](const std::string& suffix, auto add) {
        work.enter("scan" + suffix, name, result::column,
                   [=] { return thrust::inclusive_scan(on, random, random + n, out, add) - out; });
        work.enter("reduce_by_key" + suffix, name, result::two_columns, [=] {
            return thrust::reduce_by_key(on, runs, runs + n, random, out, values,
                                         thrust::equal_to<T>{}, add)
                       .first -
                   out;
        });
    };

    work.enter("sum", name, result::number, [=] { return thrust::reduce(on, random, random + n); });
    enter_with("", thrust::plus<T>{});
    enter_with(own_operator, users_add{});
    work.enter("copy_if", name, result::column,
               [=] { return thrust::copy_if(on, random, random + n, out, keeps_half<T>{}) - out; });
    work.enter("run-length", name, result::two_columns, [=] {
        return thrust::reduce_by_key(on, runs, runs + n, thrust::make_constant_iterator(1u), out,
                                     numbers)
                   .first -
               out;
    });
    for (const sort_task& task : work.sorts)
        work.enter(
            task.name, name, task.kind,
            [=] {
                task.kind == result::sorted_keys
                    ? thrust::sort(on, out, out + n)
                    : thrust::stable_sort_by_key(on, out, out + n, numbers);
                return n;
            },
            task.keys);
}

} // namespace bench
