// Names of people and places: a few common ones, and a long tail that is made up of syllables.
#pragma once

#include <cstdint>
#include <string>

namespace people {

// Each takes a rank, 0 for the most common, and gives the same name for it every time.
std::string given_name(std::uint64_t rank);
std::string surname(std::uint64_t rank);
std::string street(std::uint64_t rank);
std::string town(std::uint64_t rank);

/// What friends call someone, or else the initial.
std::string short_form(const std::string& given);

} // namespace people
