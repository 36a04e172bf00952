// The algorithms beside their peers. One family runs at a time, so that its inputs fit in memory.
#include "family.hpp"
#include "gather.hpp"
#include "group_by.hpp"
#include "merges.hpp"
#include "scans.hpp"
#include "segments.hpp"
#include "selection.hpp"
#include "sorts.hpp"

#include <cstddef>

int main(int argc, char** argv) {
    int status = 0;
    const auto run = [&](const auto& enter) { status |= bench::run_family(argc, argv, enter); };
    run([](auto system, std::size_t n) { bench::enter_gather(system, n); });
    run([](auto system, std::size_t n) { bench::enter_scans(system, n); });
    run([](auto system, std::size_t n) { bench::enter_merges(system, n); });
    run([](auto system, std::size_t n) { bench::enter_sorts(system, n); });
    run([](auto system, std::size_t n) { bench::enter_segments(system, n); });
    run([](auto system, std::size_t n) { bench::enter_selection(system, n); });
    run([](auto system, std::size_t n) { bench::enter_group_by(system, n); });
    return status;
}
