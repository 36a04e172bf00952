// The exceptions that weft throws.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft {

/// The base of every exception that weft throws.
class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A call's arguments break its contract.
class invalid_argument : public error {
public:
    using error::error;
};

/// A system has too little memory. It stays usable.
class out_of_memory : public error {
public:
    using error::error;
};

/// This build or this machine lacks the system or device that was asked for.
class unavailable : public error {
public:
    using error::error;
};

/// A device or its driver reported a failure.
class device_error : public error {
public:
    using error::error;
};

/// A functor's `weft::check` has failed, or `WEFT_CHECK_BOUNDS` has caught an index. The system
/// stays usable.
class failed_check : public error {
public:
    using error::error;
};

namespace detail {

/// The name may be wrong, or only this machine may lack the file.
class unreadable_file : public invalid_argument {
public:
    using invalid_argument::invalid_argument;
};

/// Joins text, characters and numbers. A floating number gets the fewest digits that identify it.
template <class... Parts>
std::string message(const Parts&... parts) {
    std::string text;
    const auto append = [&]<class Part>(const Part& part) {
        if constexpr (std::is_floating_point_v<Part>) {
            char digits[32];
            text.append(digits, std::to_chars(digits, digits + sizeof digits, part).ptr);
        } else if constexpr (!std::is_same_v<Part, char> && requires { std::to_string(part); }) {
            text += std::to_string(part);
        } else {
            text += part;
        }
    };
    (append(parts), ...);
    return text;
}

/// `T` as the compiler spells it.
template <class T>
std::string_view type_name() {
    const std::string_view signature = __PRETTY_FUNCTION__; // "... [with T = name; ...]"
    const std::string_view rest = signature.substr(signature.find("T = ") + 4);
    return rest.substr(0, std::min(rest.find(';'), rest.size() - 1));
}

inline void require_same_size(std::string_view call, std::string_view a, std::size_t a_size,
                              std::string_view b, std::size_t b_size) {
    if (a_size != b_size)
        throw invalid_argument(
            message(call, ": ", a, " has ", a_size, " elements but ", b, " has ", b_size));
}

} // namespace detail
} // namespace weft
