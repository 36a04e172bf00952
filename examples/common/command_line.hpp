// An example's arguments, and how it ends.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace example {

/// Has `--help`, and what an example adds. A name without dashes is positional.
/// Each variable holds its default until `parse` fills it.
class command_line {
public:
    /// Calls `body` and returns the exit status. An exception becomes one line on stderr.
    static int run(int argc, char** argv, void (*body)(command_line&), bool has_backend = true);

    void add_number(const std::string& name, std::uint64_t& value, std::uint64_t limit,
                    const std::string& help = "");
    void add_text(const std::string& name, std::optional<std::string>& value,
                  const std::string& help = "");
    void add_flag(const std::string& name, bool& value, const std::string& help = "");
    /// An option that may be repeated, or any number of positional arguments.
    void add_list(const std::string& name, std::vector<std::string>& values,
                  const std::string& help = "");
    /// Bytes, with or without a unit such as MB or GiB.
    void add_size(const std::string& name, std::uint64_t& value, const std::string& help = "");
    void add_required(const std::string& name, std::string& value, const std::string& help);

    /// Does not return if the arguments are wrong, or ask for help.
    void parse(const std::string& description);

    /// The same, with a page of help in place of the list of arguments.
    void parse_with_help(const std::string& page);

    /// The name of the system that `--backend` asks for.
    const std::optional<std::string>& backend() const { return backend_; }

private:
    struct parser;
    explicit command_line(parser& arguments) : parser_(arguments) {}

    parser& parser_;
    std::optional<std::string> backend_;
};

/// Writes the program's name and the reason, as one line on stderr.
void report(const std::exception& failure);

/// Ends a program with a failure that has been reported elsewhere.
struct reported_failure : std::exception {};

/// The text with its control characters spelled out, so that it is one harmless line on a terminal.
std::string printable(std::string_view text);

/// Throws if anything written to `std::cout` has failed to arrive.
void flush_output();

} // namespace example
