// weft-people: a CSV file of made-up people, some of whom appear more than once.
#include "../../common/command_line.hpp"
#include "../../common/files.hpp"
#include "../../common/signals.hpp"
#include "person.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace people {
namespace {

/// Whom each row describes.
std::vector<std::uint32_t> owners_of_rows(std::uint64_t rows, unsigned repeated_percent,
                                          dice& random) {
    std::vector<std::uint32_t> owners;
    for (std::uint32_t number = 0; owners.size() < rows; ++number) {
        owners.push_back(number);
        for (unsigned percent = repeated_percent; random.chance(percent); percent = 35)
            owners.push_back(number);
    }
    owners.resize(rows);
    for (std::size_t k = owners.size(); k > 1; --k)
        std::swap(owners[k - 1], owners[random.below(k)]);
    return owners;
}

void generate(example::command_line& line) {
    std::uint64_t rows = 10'000, seed = 1, repeated = 25;
    std::string path;
    std::optional<std::string> truth_path;
    line.add_required("FILE", path, "The CSV file to write");
    line.add_text("--truth", truth_path, "Write each id's true cluster to this CSV file");
    line.add_number("--rows", rows, INT32_MAX, "How many rows");
    line.add_number("--repeated", repeated, 100,
                    "The percentage of people who have more than one row");
    line.add_number("--seed", seed, UINT64_MAX, "The same seed gives the same file");
    line.parse(
        "Writes made-up people with skewed names, families, and the mistakes of real records.");

    if (truth_path) {
        example::require_writable(*truth_path);
        example::require_apart({path, *truth_path}, {});
    }
    example::draft_file out(path);
    out.write("id,given_name,surname,date_of_birth,address,town,postcode,email\n");
    dice random(seed, UINT64_MAX);
    std::uint64_t id = 0;
    const std::vector<std::uint32_t> owners =
        owners_of_rows(rows, static_cast<unsigned>(repeated), random);
    for (const std::uint32_t number : owners) {
        person record(seed, number);
        record.wear(random);
        std::string row = std::to_string(++id);
        for (const std::string* const cell :
             {&record.given_name, &record.surname, &record.born, &record.address, &record.town,
              &record.postcode, &record.email})
            row.append(",").append(*cell);
        out.write(row += '\n');
    }
    out.finish();

    std::optional<example::draft_file> truth;
    if (truth_path) {
        truth.emplace(*truth_path).write("id,cluster\n");
        for (std::size_t k = 0; k < owners.size(); ++k)
            truth->write(std::to_string(k + 1) + ',' + std::to_string(owners[k]) + '\n');
        truth->finish();
    }
    const example::signal_delay both_or_neither;
    if (truth) truth->commit();
    out.commit();
}

} // namespace
} // namespace people

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, people::generate, false);
}
