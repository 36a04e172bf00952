// What makes a test part of the suite that every system runs.
#pragma once

#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <string>

namespace test {

// The suite is compiled once for each GPU system, and once for the host. clang-tidy reads it for
// one system, since every_call/ and the benchmarks show it the library on the others.
#if WEFT_HAS_CUDA
using systems = ::testing::Types<weft::cuda>;
#elif WEFT_HAS_VULKAN
using systems = ::testing::Types<weft::vulkan>;
#elif WEFT_HAS_AVX2 && !defined(__clang_analyzer__)
using systems = ::testing::Types<weft::cpu, weft::avx2>;
#else
using systems = ::testing::Types<weft::cpu>;
#endif

struct system_names {
    template <class System>
    static std::string GetName(int) {
        return std::string(System::name);
    }
};

/// Skips the test, with the reason, on a machine that lacks the system.
template <class System>
class on_system : public ::testing::Test {
protected:
    void SetUp() override {
        try {
            weft::context<System>::current();
        } catch (const weft::unavailable& reason) {
            GTEST_SKIP() << reason.what();
        }
    }
};

/// Whether `call` throws an `Error` whose message contains `text`.
template <class Error, class Call>
::testing::AssertionResult throws(const std::string& text, const Call& call) {
    try {
        call();
    } catch (const Error& failure) {
        if (std::string(failure.what()).find(text) != std::string::npos)
            return ::testing::AssertionSuccess();
        return ::testing::AssertionFailure() << "the message was: " << failure.what();
    }
    return ::testing::AssertionFailure() << "nothing was thrown";
}

} // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_SUITE(name)                                                                           \
    template <class System>                                                                        \
    class name : public test::on_system<System> {};                                                \
    TYPED_TEST_SUITE(name, test::systems, test::system_names)
// NOLINTEND(bugprone-macro-parentheses)
