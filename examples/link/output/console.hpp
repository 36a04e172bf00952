// What weft-link says while it runs, and when it is done.
#pragma once

#include "../job.hpp"
#include "../stopwatch.hpp"
#include "outcome.hpp"

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

namespace linker {

/// Where standard error is no terminal, it says nothing before the end, so a failure is one line.
class console {
public:
    /// Fields and accuracy go to standard output unless that has one of the outputs.
    console(bool speaks, bool has_standard_output);
    console(const console&) = delete;
    console& operator=(const console&) = delete;
    ~console() { clear_progress(); }

    /// A `total` of 0 is for a step that does not count its work.
    void progress(std::string_view step, std::uint64_t done = 0, std::uint64_t total = 0);
    void clear_progress();

    /// At once on a terminal, so that a wrong choice can be stopped.
    void fields_chosen(const job& input);

    void summarise(const outcome& found, const run_facts& run);

private:
    void print_fields(const job& input);

    bool is_terminal_;
    std::ostream& results_;
    std::string shown_;
};

} // namespace linker
