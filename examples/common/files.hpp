// Whole files. Failures are exceptions that name the file.
#pragma once

#include <string>
#include <string_view>

namespace example {

/// The bytes of a file or a pipe.
std::string read_file(const std::string& path);

/// Gives the file all of `bytes`, or leaves it as it was.
void replace_file(const std::string& path, std::string_view bytes);

} // namespace example
