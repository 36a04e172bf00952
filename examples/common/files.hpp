// Whole files. Failures are exceptions that name the file.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace example {

/// The bytes of a file or a pipe.
std::string read_file(const std::string& path);

/// A file that appears whole on `commit`, or else stays as it was, even if a signal ends the
/// program. A device, a pipe or an open file such as /dev/stdout is not replaced, but written to.
class draft_file {
public:
    explicit draft_file(std::string path);
    draft_file(const draft_file&) = delete;
    draft_file& operator=(const draft_file&) = delete;
    ~draft_file();

    void write(std::string_view bytes);
    /// Brings all to the disk. Finish every file of a set before committing any.
    void finish();
    void commit();

private:
    std::string path_;
    std::filesystem::path target_, draft_;
    std::FILE* stream_ = nullptr;
};

/// Throws now if a draft of the file would.
void require_writable(const std::string& path);

/// Throws if an output would replace or add to an input, or replace another output.
void require_apart(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// Whether it is the file, pipe or terminal that standard output goes to.
bool is_standard_output(const std::string& path);

/// Gives the file all of `bytes`, or leaves it as it was.
void replace_file(const std::string& path, std::string_view bytes);

} // namespace example
