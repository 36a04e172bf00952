// How long each step of a run takes.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace linker {

class stopwatch {
public:
    /// Ends the step before it, unless that is the same.
    void start(std::string_view step) {
        if (starts_.empty() || starts_.back().first != step) starts_.emplace_back(step, seconds());
    }

    /// Since it was made.
    double seconds() const { return std::chrono::duration<double>(clock::now() - first_).count(); }

    /// The seconds of each step, of which the last is under way.
    std::vector<std::pair<std::string, double>> steps() const {
        auto spans = starts_;
        double end = seconds();
        for (auto step = spans.rbegin(); step != spans.rend(); ++step)
            end = std::exchange(step->second, end - step->second);
        return spans;
    }

private:
    using clock = std::chrono::steady_clock;

    clock::time_point first_ = clock::now();
    std::vector<std::pair<std::string, double>> starts_;
};

/// What a summary says about the run itself.
struct run_facts {
    std::string system;
    unsigned threads;
    const stopwatch& times;
};

} // namespace linker
