// Runs an example on each system.
#pragma once

#include "sandbox.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

inline const std::string checked = "check: matches a serial loop\n";

class on_system : public sandbox, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        const outcome info = run("weft-info --backend " + GetParam());
        if (info.err.starts_with("weft-info: " + GetParam() + " is unavailable"))
            GTEST_SKIP() << info.err;
    }

    /// What a command prints after it has named this system and checked its result.
    std::string report(const std::string& command) const {
        SCOPED_TRACE(command);
        const outcome result = run(command + " --backend " + GetParam());
        EXPECT_EQ(result.status, 0);
        EXPECT_EQ(result.err, "");
        EXPECT_THAT(result.out, testing::StartsWith("system: " + GetParam() + " ("));
        const std::string rest = result.out.substr(result.out.find('\n') + 1);
        EXPECT_THAT(rest, testing::StartsWith(checked));
        return rest.substr(rest.find('\n') + 1);
    }
};

#define ON_EACH_SYSTEM(suite)                                                                      \
    INSTANTIATE_TEST_SUITE_P(systems, suite, testing::Values("cpu", "avx2", "cuda", "vulkan"),     \
                             [](const auto& test) { return test.param; })
