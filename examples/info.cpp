// What each system offers on this machine, or why it cannot run here.
#include "common/example.hpp"

#include <weft/weft.hpp>

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

template <class System>
std::uint32_t sum(const std::vector<std::uint32_t>& host) {
    const weft::allocation<System, std::uint32_t> numbers(host);
    return weft::parallel<System>::sum(numbers.begin(), numbers.size());
}

void print(const char* field, const auto& value) {
    std::cout << "  " << std::left << std::setw(32) << field << std::boolalpha << value << '\n';
}

void describe(const weft::backend& backend) {
    const weft::capabilities offer = backend.capabilities();
    std::cout << "system: " << offer.backend << '\n';
    print("device", offer.device);
    print("lane_width", offer.lane_width);
    print("global_memory_bytes", offer.global_memory_bytes);
    print("free_memory_bytes", offer.free_memory_bytes);
    print("double_precision", offer.double_precision);
    print("long_integers", offer.long_integers);
    print("runtime_compilation", offer.runtime_compilation);
    print("dense_linear_algebra", offer.dense_linear_algebra);
    print("sparse_linear_algebra", offer.sparse_linear_algebra);
    print("native_factorizations", offer.native_factorizations);
    print("prepared_dense_matrices", offer.prepared_dense_matrices);
    print("prepared_sparse_matrices", offer.prepared_sparse_matrices);
    print("native_sparse_factorizations", offer.native_sparse_factorizations);
    print("reusable_sparse_factorizations", offer.reusable_sparse_factorizations);
    print("batched_linear_algebra", offer.batched_linear_algebra);

    std::vector<std::uint32_t> numbers(1000);
    std::iota(numbers.begin(), numbers.end(), 1u);
    const auto total = backend.visit([&]<class System>(System) { return sum<System>(numbers); });
    std::cout << "sum of 1 to 1000: " << total << '\n';
    example::check(total, std::accumulate(numbers.begin(), numbers.end(), 0u));
}

void run(example::command_line& arguments) {
    arguments.parse("Prints each system's capabilities, or why it is unavailable.\n"
                    "With --backend it prints one system's, and fails if that is unavailable.");
    if (const auto& name = arguments.backend()) return describe(weft::backend::select(*name));

    for (const auto& name : weft::backend::names()) {
        try {
            describe(weft::backend::select(name));
        } catch (const weft::unavailable& reason) {
            std::cout << reason.what() << '\n';
        }
        std::cout << '\n';
    }
    const auto chosen = weft::backend::auto_detect();
    std::cout << "default: " << chosen.name() << '\n';
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}
