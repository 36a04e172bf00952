// Times several contenders on one task in one process, and compares their results and times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace bench {

struct entry {
    std::string task, type;
    std::size_t size;
    std::string contender;
    std::function<void()> prepare;         ///< Before each run, and not timed.
    std::function<void()> run;             ///< Returns when the work is done.
    std::function<std::uint64_t()> digest; ///< Of the result; all contenders must agree on it.
    std::size_t calls = 1;                 ///< In a run. Times are for one.
};

void enter(entry contender);

/// Keeps what entries refer to until the contest is over.
void keep(std::shared_ptr<void> object);

template <class T, class... Arguments>
T& make_owned(Arguments&&... arguments) {
    const auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    keep(made);
    return *made;
}

/// The time of this task is taken off its contender's other times at the same size.
inline constexpr const char* overhead_task = "empty submit";

/// How the table sums up the runs of an entry, and what it divides them by.
struct yardstick {
    std::string suite;
    enum { best, median } statistic;
    std::string task; ///< Empty for the entry's own.
    std::string contender;
    std::string second{}; ///< For a task that the contender has not entered.
};

/// `enter_all` makes the entries, and returns the name of the hardware. They run under Google
/// Benchmark, and the table is printed; it is also appended to the file that `WEFT_BENCH_RESULTS`
/// names, under the name of the suite or `WEFT_BENCH_SUITE`. Returns the exit status.
int run_contest(int argc, char** argv, const yardstick& against,
                const std::function<std::string()>& enter_all);

} // namespace bench
