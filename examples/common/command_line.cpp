#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <new>
#include <stdexcept>

namespace example {

struct command_line::parser {
    CLI::App app;
    int argc;
    char** argv;
};

int command_line::run(int argc, char** argv, void (*body)(command_line&), bool has_backend) {
    std::signal(SIGXFSZ, SIG_IGN); // a file that grows past its limit is then an error like others
    try {
        parser arguments{CLI::App("", program_invocation_short_name), argc, argv};
        command_line line(arguments);
        if (has_backend)
            line.add_text(
                "--backend", line.backend_,
                "The system to run on, of those that weft-info lists (default: the fastest)");
        try {
            body(line);
        } catch (const CLI::CallForHelp&) {
            std::cout << arguments.app.help();
        }
        flush_output();
        return EXIT_SUCCESS;
    } catch (const reported_failure&) {
        return EXIT_FAILURE;
    } catch (const std::exception& failure) {
        report(failure);
        return EXIT_FAILURE;
    }
}

void report(const std::exception& failure) {
    std::string reason = printable(failure.what());
    if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) reason = "out of memory";
    if (dynamic_cast<const CLI::ParseError*>(&failure) != nullptr) reason += " (see --help)";
    // In one write, as other processes may share the stream.
    std::cerr << program_invocation_short_name + (": " + reason + '\n');
}

void command_line::add_number(const std::string& name, std::uint64_t& value, std::uint64_t limit,
                              const std::string& help) {
    // CLI11's own conversion reads "010" as octal, and wraps "-1" around.
    const auto read = [name, limit, &value](const std::string& text) {
        const char* const last = text.data() + text.size();
        const auto [end, error] = std::from_chars(text.data(), last, value);
        if (error != std::errc{} || end != last || value > limit)
            throw CLI::ValidationError(name, '"' + text + "\" is not a whole number from 0 to " +
                                                 std::to_string(limit));
    };
    parser_.app.add_option_function<std::string>(name, read, help)
        ->type_name("N")
        ->default_str(std::to_string(value));
}

void command_line::add_text(const std::string& name, std::optional<std::string>& value,
                            const std::string& help) {
    parser_.app.add_option_function<std::string>(
        name, [&value](const std::string& text) { value = text; }, help);
}

void command_line::add_flag(const std::string& name, bool& value, const std::string& help) {
    parser_.app.add_flag_callback(name, [&value] { value = true; }, help);
}

void command_line::add_list(const std::string& name, std::vector<std::string>& values,
                            const std::string& help) {
    parser_.app.add_option(name, values, help)->allow_extra_args(!name.starts_with('-'));
}

void command_line::add_size(const std::string& name, std::uint64_t& value,
                            const std::string& help) {
    parser_.app.add_option(name, value, help)
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
}

void command_line::add_required(const std::string& name, std::string& value,
                                const std::string& help) {
    parser_.app.add_option(name, value, help)->required();
}

void command_line::parse(const std::string& description) {
    parser_.app.description(description)->parse(parser_.argc, parser_.argv);
}

void command_line::parse_with_help(const std::string& page) {
    parser_.app.formatter_fn([page](const auto&...) { return page; });
    parse("");
}

std::string printable(std::string_view text) {
    std::string line;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto at = [&](std::size_t k) { return static_cast<unsigned char>(text[k]); };
        const bool is_high_control = at(i) == 0xc2 && i + 1 < text.size() && at(i + 1) < 0xa0;
        if (is_high_control) ++i;
        if (is_high_control || at(i) < ' ' || at(i) == 0x7f)
            line += {'\\', 'x', "0123456789abcdef"[at(i) >> 4], "0123456789abcdef"[at(i) & 15]};
        else
            line += text[i];
    }
    return line;
}

void flush_output() {
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

} // namespace example
