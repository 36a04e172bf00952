// The inputs of the benchmarks, and the buffers that every contender shares.
#pragma once

#include "contest.hpp"

#include <weft/weft.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

namespace bench {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Uniform bits from an index.
struct scramble {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        auto x = (weft::cast<u64>(index) + 1u) * 0x9e3779b97f4a7c15u;
        x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93u;
        x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93u;
        return x ^ (x >> 32);
    }
};

/// Keeps half of the elements.
struct is_even {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return (x & 1u) == 0u;
    }
};

/// One element in eight starts a run.
struct starts_run {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& x) const {
        return (x >> 29) == 0u;
    }
};

struct scramble_pair {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        return scramble{}(scramble{}(std::get<0>(pair)) + std::get<1>(pair));
    }
};

/// An operator that weft knows nothing about.
struct users_add {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(const U& a, const U& b) const {
        return a + b;
    }
};

/// What a task computes. It decides what is reset before a run, and what is compared after it.
enum class result { number, column, two_columns, sorted_keys, sorted_pairs, sorted_wide_pairs };

template <class System>
class workload {
    using par = weft::parallel<System>;

public:
    explicit workload(std::size_t size)
        : n(size), random(n), runs(n), out(n), out_values(n), wide_keys(n) {
        fill_random(random);
        par::inclusive_scan(weft::transform_iterator(random.begin(), starts_run{}), n, runs.begin(),
                            std::plus<>{});
    }

    /// Enters `run`, which returns a count or a sum. Sorts take `out` or `wide_keys` as their keys,
    /// and `out_values` as their values.
    void enter(std::string task, std::string contender, result kind,
               std::function<std::size_t()> run) {
        bench::enter({std::move(task), n, std::move(contender), [this, kind] { prepare(kind); },
                      [this, run = std::move(run)] { returned_ = run(); },
                      [this, kind] { return digest(kind); }});
    }

    const std::size_t n;
    weft::allocation<System, u32> random, runs, out, out_values;
    weft::allocation<System, u64> wide_keys;

private:
    template <class Column>
    void fill_random(Column& column) const {
        par::transform(weft::counting_iterator<u64>(0), n, column.begin(), scramble{});
    }

    void prepare(result kind) {
        if (kind == result::sorted_keys || kind == result::sorted_pairs) fill_random(out);
        if (kind == result::sorted_wide_pairs) fill_random(wide_keys);
        if (kind == result::sorted_pairs || kind == result::sorted_wide_pairs)
            fill_random(out_values);
        par::synchronize();
    }

    /// Also spoils the column, so that the next contender cannot pass by writing nothing.
    template <class Column>
    u64 digest_of(Column& column) const {
        const weft::zip_iterator numbered(weft::counting_iterator<u64>(0), column.begin());
        const u64 digest = par::sum(weft::transform_iterator(numbered, scramble_pair{}), returned_);
        par::fill(column.begin(), n, 0);
        return digest;
    }

    u64 digest(result kind) {
        if (kind == result::number) return returned_;
        const u64 first = kind == result::sorted_wide_pairs ? digest_of(wide_keys) : digest_of(out);
        return kind == result::column || kind == result::sorted_keys
                   ? first
                   : 3 * first + digest_of(out_values);
    }

    std::size_t returned_ = 0;
};

/// Enters weft's `System` in every task, on the buffers of `work`.
template <class System, class Owner>
void enter_weft(workload<Owner>& work) {
    using par = weft::parallel<System>;
    const std::size_t n = work.n;
    const weft::pointer<System, u32> random(work.random.data(), n), runs(work.runs.data(), n),
        out(work.out.data(), n), values(work.out_values.data(), n);
    const weft::pointer<System, u64> wide_keys(work.wide_keys.data(), n);

    const auto enter = [&](const char* task, result kind, std::function<std::size_t()> call) {
        work.enter(task, std::string(System::name), kind, std::move(call));
    };
    const auto enter_queued = [&](const char* task, result kind,
                                  const std::function<void()>& call) {
        enter(task, kind, [=] {
            call();
            par::synchronize();
            return n;
        });
    };
    enter("sum", result::number, [=] { return par::sum(random.begin(), n); });
    enter_queued("scan", result::column,
                 [=] { par::inclusive_scan(random.begin(), n, out.begin(), std::plus<>{}); });
    enter_queued("scan_own_operator", result::column,
                 [=] { par::inclusive_scan(random.begin(), n, out.begin(), users_add{}); });
    enter("copy_if", result::column,
          [=] { return par::copy_if(random.begin(), n, out.begin(), is_even{}); });
    enter("run_length", result::two_columns,
          [=] { return par::run_length_encode(runs.begin(), n, out.begin(), values.begin()); });
    enter("reduce_by_key", result::two_columns, [=] {
        return par::reduce_by_key(runs.begin(), runs.end(), random.begin(), out.begin(),
                                  values.begin(), std::plus<>{});
    });
    enter_queued("sort_u32", result::sorted_keys, [=] { par::sort(out); });
    enter_queued("sort_u32_u32", result::sorted_pairs, [=] { par::sort_by_key(out, values); });
    enter_queued("sort_u64_u32", result::sorted_wide_pairs,
                 [=] { par::sort_by_key(wide_keys, values); });
}

} // namespace bench
