// The fastest host system on small inputs, beside the serial standard algorithms.
#include "contest.hpp"
#include "inputs.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace bench {
namespace {

/// A run makes one call on each stretch of these, so that no branch predictor can learn an input.
/// Zen 5 learns the runs of 80,000 elements.
struct stretches {
    static constexpr std::size_t total = 1'280'000;
    weft::allocation<weft::cpu, u32> random, runs, out, values;
    u64 returned = 0;

    stretches() : random(total), runs(total), out(total), values(total) {
        for (std::size_t i = 0; i < total; ++i) {
            random[i] = random_element<u32>{}(i);
            runs[i] = (i > 0 ? runs[i - 1] : 0) + starts_run{}(i);
        }
    }

    /// `call(random, runs, out, values)`, where `out` starts as a copy of `random`.
    template <class Call>
    void enter(const char* task, std::size_t n, std::string contender, Call call) {
        const auto prepare = [this] {
            std::ranges::copy(random, out.begin());
            std::ranges::fill(values, 0);
            returned = 0;
        };
        const auto run = [=, this] {
            for (std::size_t at = 0; at < total; at += n)
                returned += call(&random[at], &runs[at], &out[at], &values[at]);
        };
        bench::enter(
            {task, "u32", n, std::move(contender), prepare, run,
             [this] { return returned + 3 * digest_of(out, total) + digest_of(values, total); },
             total / n});
    }
};

/// The standard library has no reduction by key.
template <class ValueAt>
std::size_t fold_runs(const u32* keys, std::size_t n, u32* out_keys, u32* out_values,
                      ValueAt value_at) {
    std::size_t runs = 0;
    for (std::size_t i = 0; i < n; ++runs) {
        const u32 key = out_keys[runs] = keys[i];
        u32 sum = 0;
        for (; i < n && keys[i] == key; ++i)
            sum += value_at(i);
        out_values[runs] = sum;
    }
    return runs;
}

void enter_serial(stretches& work, std::size_t n) {
    const auto enter = [&](const char* task, auto call) { work.enter(task, n, "serial", call); };
    enter("sum", [n](u32* in, u32*, u32*, u32*) { return std::reduce(in, in + n); });
    enter("scan",
          [n](u32* in, u32*, u32* out, u32*) { return std::inclusive_scan(in, in + n, out), 0u; });
    enter("copy_if", [n](u32* in, u32*, u32* out, u32*) {
        return static_cast<std::size_t>(std::copy_if(in, in + n, out, keeps_half<u32>{}) - out);
    });
    enter("run-length", [n](u32*, u32* keys, u32* out, u32* values) {
        return fold_runs(keys, n, out, values, [](std::size_t) { return 1u; });
    });
    enter("reduce_by_key", [n](u32* in, u32* keys, u32* out, u32* values) {
        return fold_runs(keys, n, out, values, [=](std::size_t i) { return in[i]; });
    });
    enter("sort", [n](u32*, u32*, u32* out, u32*) { return std::sort(out, out + n), 0u; });
}

template <class System>
void enter_weft(stretches& work, std::size_t n) {
    using par = weft::parallel<System>;
    const auto enter = [&](const char* task, auto call) {
        work.enter(task, n, std::string(System::name), call);
    };
    enter("sum", [n](u32* in, u32*, u32*, u32*) { return par::sum(in, n); });
    enter("scan", [n](u32* in, u32*, u32* out, u32*) {
        return par::inclusive_scan(in, n, out, std::plus<>{}), 0u;
    });
    enter("copy_if", [n](u32* in, u32*, u32* out, u32*) {
        return par::copy_if(in, n, out, keeps_half<u32>{});
    });
    enter("run-length", [n](u32*, u32* keys, u32* out, u32* values) {
        return par::run_length_encode(keys, n, out, values);
    });
    enter("reduce_by_key", [n](u32* in, u32* keys, u32* out, u32* values) {
        return par::reduce_by_key(keys, keys + n, in, out, values, std::plus<>{});
    });
    enter("sort", [n](u32*, u32*, u32* out, u32*) {
        return par::sort(weft::pointer<System, u32>(out, n)), 0u;
    });
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    return run_contest(argc, argv, {"small", yardstick::best, "", "serial"}, [] {
        const weft::backend fastest = weft::backend::available().front();
        auto& work = make_owned<stretches>();
        for (const std::size_t n : {16, 40, 100, 1000, 10'000}) {
            enter_serial(work, n);
            fastest.visit([&]<class System>(System) { enter_weft<System>(work, n); });
        }
        return fastest.capabilities().device;
    });
}
