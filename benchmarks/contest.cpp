#include "contest.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <exception>
#include <fstream>
#include <map>
#include <stdexcept>
#include <tuple>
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
std::vector<std::shared_ptr<void>> owned;

/// One repetition: up to five runs, after one that fills pools and caches and loads kernels.
void measure(benchmark::State& state, record& log) {
    constexpr double long_run = 0.1;
    const auto timed_run = [&] {
        log.what.prepare();
        const auto start = std::chrono::steady_clock::now();
        log.what.run();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
               static_cast<double>(log.what.calls);
    };
    if (log.seconds.empty() || log.seconds.back() < long_run) timed_run();
    for ([[maybe_unused]] auto iteration : state) {
        for (int run = 0; run < 5 && (run == 0 || log.seconds.back() < long_run); ++run)
            log.seconds.push_back(timed_run());
        state.SetIterationTime(log.seconds.back());
    }
    log.digest = log.what.digest();
}

const record* find_record(const std::string& task, const entry& like,
                          const std::string& contender) {
    const auto found = std::ranges::find_if(records, [&](const record& log) {
        return log.what.task == task && log.what.type == like.type && log.what.size == like.size &&
               log.what.contender == contender;
    });
    return found != records.end() ? &*found : nullptr;
}

void summarise(const yardstick& against) {
    std::erase_if(records, [](const record& log) { return log.seconds.empty(); });
    for (record& log : records) {
        std::ranges::sort(log.seconds);
        log.summary =
            log.seconds[against.statistic == yardstick::best ? 0 : log.seconds.size() / 2];
    }
    for (record& log : records) {
        const record* const overhead = find_record(overhead_task, log.what, log.what.contender);
        if (overhead != nullptr && overhead != &log) log.summary -= overhead->summary;
    }
}

/// A contender's times as shares of the yardstick's, at one size.
struct shares {
    double log_sum = 0, count = 0, worst = 0;
    const entry* slowest = nullptr;

    void add(double share, const entry& own) {
        log_sum += std::log(share);
        ++count;
        if (share > worst) std::tie(worst, slowest) = std::pair(share, &own);
    }
};

void print_means(const std::map<std::pair<std::string, std::size_t>, shares>& all) {
    std::puts("\nThe geometric mean and the worst at each size");
    for (const auto& [which, own] : all)
        std::printf("%-9s %10zu  %5.2f  %5.2f  %s, %s\n", which.first.c_str(), which.second,
                    std::exp(own.log_sum / own.count), own.worst, own.slowest->task.c_str(),
                    own.slowest->type.c_str());
}

/// Returns whether all contenders agreed.
bool print_table(const yardstick& against, const std::string& hardware) {
    std::map<std::tuple<std::string, std::string, std::size_t>, std::uint64_t> first_digest;
    std::map<std::pair<std::string, std::size_t>, shares> means;
    bool agreed = true;
    std::printf("\n%s: %s ms, and relative to %s%s%s\n", hardware.c_str(),
                against.statistic == yardstick::best ? "best" : "median", against.contender.c_str(),
                against.second.empty() ? "" : ", or else ", against.second.c_str());
    for (const record& log : records) {
        const entry& own = log.what;
        std::printf("%-29s %-6s %10zu  %-9s %12.6f", own.task.c_str(), own.type.c_str(), own.size,
                    own.contender.c_str(), 1e3 * log.summary);
        const std::string& task = against.task.empty() ? own.task : against.task;
        const record* unit = find_record(task, own, against.contender);
        if (unit == nullptr) unit = find_record(task, own, against.second);
        if (unit != nullptr) std::printf("  %7.2f", log.summary / unit->summary);
        if (unit != nullptr && unit != &log && log.summary > 0)
            means[{own.contender, own.size}].add(log.summary / unit->summary, own);
        const bool same =
            first_digest.try_emplace({own.task, own.type, own.size}, log.digest).first->second ==
            log.digest;
        std::puts(same ? "" : "  RESULT DIFFERS");
        agreed = agreed && same;
    }
    print_means(means);
    return agreed;
}

void append_results(const char* path, std::string suite, const std::string& hardware) {
    if (const char* const other = secure_getenv("WEFT_BENCH_SUITE")) suite = other;
    std::ofstream file(path, std::ios::app);
    for (const record& log : records)
        file << suite << '\t' << hardware << '\t' << log.what.task << '\t' << log.what.type << '\t'
             << log.what.size << '\t' << log.what.contender << '\t' << log.summary << '\t'
             << log.digest << '\n';
    if (!file.flush()) throw std::runtime_error(std::string("cannot write ") + path);
}

void run_entries() {
    std::ranges::stable_sort(records, {}, [](const record& log) {
        return std::tie(log.what.size, log.what.type, log.what.task);
    });
    for (record& log : records) {
        const std::string name = log.what.task + "/" + log.what.type + "/" + log.what.contender +
                                 "/" + std::to_string(log.what.size);
        benchmark::RegisterBenchmark(name.c_str(),
                                     [&log](benchmark::State& state) { measure(state, log); })
            ->UseManualTime()
            ->Iterations(1);
    }
    struct silent : benchmark::BenchmarkReporter {
        bool ReportContext(const Context&) override { return true; }
        void ReportRuns(const std::vector<Run>&) override {}
    } reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
}

} // namespace

void enter(entry contender) {
    records.push_back({std::move(contender)});
}

void keep(std::shared_ptr<void> object) {
    owned.push_back(std::move(object));
}

int run_contest(int argc, char** argv, const yardstick& against,
                const std::function<std::string()>& enter_all) {
    // Short, shuffled repetitions let a noisy machine disturb all contenders alike.
    std::string defaults[] = {"--benchmark_repetitions=5",
                              "--benchmark_enable_random_interleaving=true"};
    std::vector<char*> arguments(argv, argv + argc);
    for (std::string& flag : defaults)
        arguments.insert(arguments.begin() + 1, flag.data());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

    bool agreed = false;
    try {
        const std::string hardware = enter_all();
        if (!records.empty()) run_entries();
        summarise(against);
        if (const char* const path = secure_getenv("WEFT_BENCH_RESULTS"))
            append_results(path, against.suite, hardware);
        agreed = print_table(against, hardware);
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
    }
    // They may own memory of a GPU, whose driver ends before static objects do.
    records.clear();
    owned.clear();
    return agreed ? 0 : 1;
}

} // namespace bench
