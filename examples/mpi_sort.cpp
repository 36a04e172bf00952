// Sorts keys that no one machine needs to hold: mpirun -n 4 weft-mpi-sort --keys 100000000
#include "common/command_line.hpp"
#include "common/ranks.hpp"

#include <weft/backend.hpp>
#include <weft/distributed/scan.hpp>
#include <weft/distributed/share.hpp>
#include <weft/distributed/sort.hpp>
#include <weft/weft.hpp>

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

namespace distributed = weft::distributed;

/// Half of the keys are 0, which a sort must spread over several ranks to keep them even.
struct make_key {
    using is_lanewise = void;

    template <class U>
    WEFT_HD auto operator()(const U& position) const {
        return weft::select(position % 2u == 0u, 0u, weft::random_bits(1u, position));
    }
};

template <class System>
void sort_keys(const distributed::communicator& ranks, std::uint64_t total) {
    const auto own = distributed::share::evenly(ranks, total);
    weft::allocation<System, std::uint32_t> keys(own.size());
    weft::parallel<System>::transform(weft::counting_iterator<std::uint64_t>(own.first()),
                                      keys.size(), keys.begin(), make_key{});
    const auto checksum = [&] {
        return distributed::sum<System>(ranks, keys.begin(), keys.size());
    };
    const std::uint32_t before = checksum();

    distributed::sort<System>(ranks, keys);

    // Sorted keys are their own running maximum.
    weft::allocation<System, std::uint32_t> largest(keys.size());
    distributed::inclusive_scan<System>(ranks, keys.begin(), keys.size(), largest.begin(),
                                        weft::maximum{});
    if (checksum() != before || weft::to_vector(largest) != weft::to_vector(keys))
        throw std::runtime_error("the keys are not sorted");
    std::string line = "rank " + std::to_string(ranks.rank()) + " on " + std::string(System::name) +
                       " has " + std::to_string(keys.size()) + " keys";
    if (!keys.empty())
        line += ", from " + std::to_string(keys.get(0)) + " to " +
                std::to_string(keys.get(keys.size() - 1));
    std::cout << line + '\n';
}

void run(example::command_line& arguments) {
    std::uint64_t total = 1'000'000;
    arguments.add_number("--keys", total, UINT64_MAX, "How many keys all ranks have");
    arguments.parse("Sorts random keys across the ranks that mpirun starts.");
    example::on_every_rank([&](const distributed::communicator& ranks) {
        const auto& name = arguments.backend();
        (name ? weft::backend::select(*name) : weft::backend::auto_detect())
            .visit([&]<class System>(System) { sort_keys<System>(ranks, total); });
    });
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
