// Times several contenders on one task in one process, and compares their results and times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace bench {

struct entry {
    std::string task;
    std::size_t size;
    std::string contender;
    std::function<void()> prepare;         ///< Before each run, and not timed.
    std::function<void()> run;             ///< Returns when the work is done.
    std::function<std::uint64_t()> digest; ///< Of the result; all contenders must agree on it.
};

void enter(entry contender);

/// The time of this task is taken off its contender's other times at the same size.
inline constexpr const char* overhead_task = "empty_submit";

/// How the table sums up the runs of an entry, and what it divides them by.
struct yardstick {
    enum { best, median } statistic;
    std::string task; ///< Empty for the entry's own.
    std::string contender;
};

/// Runs the entries under Google Benchmark and prints the table. Returns the exit status.
int run_contest(int argc, char** argv, const yardstick& against);

} // namespace bench
