// A folder in which a test runs the examples.
#pragma once

#include "support/scratch_folder.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

struct outcome {
    int status;
    std::string out, err;
};

class sandbox : public testing::Test {
protected:
    void write(const std::string& name, const std::string& bytes) const {
        scratch.write(name, bytes);
    }

    std::string read(const std::string& name) const {
        std::ostringstream bytes;
        bytes << std::ifstream(folder / name, std::ios::binary).rdbuf();
        return bytes.str();
    }

    /// Runs a shell command in the folder, with the programs beside this one on the path.
    outcome run(const std::string& command) const {
        const auto programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
        std::ostringstream script; // a path prints in quotes
        script << "unset WEFT_BACKEND WEFT_DEVICE; PATH=" << programs << ":$PATH; cd " << folder
               << " && (" << command << ") >stdout 2>stderr";
        std::FILE* const shell = popen(script.str().c_str(), "w");
        const int status = shell == nullptr ? -1 : pclose(shell);
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("stdout"), read("stderr")};
    }

    /// The command must fail, with one line on stderr that holds `cause`.
    void expect_refusal(const std::string& command, const std::string& cause) const {
        SCOPED_TRACE(command);
        const outcome result = run(command);
        EXPECT_EQ(result.status, 1);
        EXPECT_THAT(result.err, testing::MatchesRegex("weft-[a-z]+: [^\n]+\n"));
        EXPECT_THAT(result.err, testing::HasSubstr(cause));
    }

    const test::scratch_folder scratch;
    const std::filesystem::path folder = scratch.path();
};
