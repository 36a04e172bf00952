#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <map>
#include <utility>
#include <vector>

namespace bench {
namespace {

struct record {
    entry what;
    std::vector<double> seconds{};
    std::uint64_t digest = 0;

    double summary = 0;
};

std::deque<record> records;

void measure(benchmark::State& state, record& log) {
    const auto timed_run = [&] {
        log.what.prepare();
        const auto start = std::chrono::steady_clock::now();
        log.what.run();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    timed_run(); // fills pools and loads kernels
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(log.seconds.emplace_back(timed_run()));
    log.digest = log.what.digest();
}

record* find_record(const std::string& task, std::size_t size, const std::string& contender) {
    const auto found = std::find_if(records.begin(), records.end(), [&](const record& log) {
        return log.what.task == task && log.what.size == size && log.what.contender == contender;
    });
    return found != records.end() ? &*found : nullptr;
}

void summarise(const yardstick& against) {
    std::erase_if(records, [](const record& log) { return log.seconds.empty(); });
    for (record& log : records) {
        std::sort(log.seconds.begin(), log.seconds.end());
        log.summary =
            log.seconds[against.statistic == yardstick::best ? 0 : log.seconds.size() / 2];
    }
    for (record& log : records) {
        const record* const overhead =
            find_record(overhead_task, log.what.size, log.what.contender);
        if (overhead != nullptr && overhead != &log) log.summary -= overhead->summary;
    }
}

/// Returns whether all contenders agreed.
bool print_table(const yardstick& against) {
    std::map<std::pair<std::string, std::size_t>, std::uint64_t> first_digest;
    bool agreed = true;

    std::printf("\n%-22s %10s  %-12s %10s  relative to %s %s\n", "task", "size", "contender",
                against.statistic == yardstick::best ? "best ms" : "median ms",
                against.contender.c_str(), against.task.c_str());
    for (record& log : records) {
        const entry& own = log.what;
        std::printf("%-22s %10zu  %-12s %10.3f", own.task.c_str(), own.size, own.contender.c_str(),
                    1e3 * log.summary);
        const std::string& task = against.task.empty() ? own.task : against.task;
        if (const record* const unit = find_record(task, own.size, against.contender))
            std::printf("  %7.2f", log.summary / unit->summary);
        const bool same =
            first_digest.try_emplace({own.task, own.size}, log.digest).first->second == log.digest;
        std::puts(same ? "" : "  RESULT DIFFERS");
        agreed = agreed && same;
    }
    return agreed;
}

} // namespace

void enter(entry contender) {
    records.push_back({std::move(contender)});
}

int run_contest(int argc, char** argv, const yardstick& against) {
    // Short, shuffled repetitions let a noisy machine disturb all contenders alike.
    std::string defaults[] = {"--benchmark_repetitions=5",
                              "--benchmark_enable_random_interleaving=true",
                              "--benchmark_display_aggregates_only=true"};
    std::vector<char*> arguments(argv, argv + argc);
    for (std::string& flag : defaults)
        arguments.insert(arguments.begin() + 1, flag.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

    std::stable_sort(records.begin(), records.end(), [](const record& a, const record& b) {
        return std::pair(a.what.size, a.what.task) < std::pair(b.what.size, b.what.task);
    });
    for (record& log : records) {
        const std::string name =
            log.what.task + "/" + log.what.contender + "/" + std::to_string(log.what.size);
        benchmark::RegisterBenchmark(name.c_str(),
                                     [&log](benchmark::State& state) { measure(state, log); })
            ->UseManualTime()
            ->Iterations(5)
            ->Unit(benchmark::kMillisecond);
    }
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    summarise(against);
    const bool agreed = print_table(against);
    records.clear(); // they may own memory of a GPU, whose driver ends before static objects do
    return agreed ? 0 : 1;
}

} // namespace bench
