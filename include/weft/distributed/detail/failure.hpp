// An exception of one rank, in a form that the others can throw too.
#pragma once

#include <weft/core/error.hpp>
#include <weft/distributed/detail/channel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <new>
#include <span>

namespace weft::detail::distribution {

/// The base of an error that all ranks of a channel are throwing.
struct known_to_all {
    const channel* of = nullptr;
    std::exception_ptr replaced; ///< What this rank was throwing before, perhaps with other ranks.
};

/// Whether all ranks of that channel have heard of an exception. Those of another do not count.
inline bool is_known_to(const channel* ranks, std::exception_ptr thrown) {
    while (thrown) {
        try {
            std::rethrow_exception(thrown);
        } catch (const known_to_all& known) {
            if (known.of == ranks) return true;
            thrown = known.replaced;
        } catch (...) {
            return false;
        }
    }
    return false;
}

/// It has a fixed size, since the rank that fills it in may be out of memory.
class failure {
public:
    failure() = default;

    /// The exception that is being handled, on that rank.
    explicit failure(std::size_t rank) {
        try {
            throw;
        } catch (const unreadable_file& cause) {
            // The first rank that fails is heard, so a later one has a machine of its own to blame.
            if (rank > 0)
                take(kind::invalid, rank, cause.what());
            else
                take(kind::invalid, cause.what());
        } catch (const invalid_argument& cause) {
            take(kind::invalid, cause.what());
        } catch (const out_of_memory& cause) {
            take(kind::no_memory, rank, cause.what());
        } catch (const std::bad_alloc&) {
            take(kind::no_memory, rank, "out of memory");
        } catch (const unavailable& cause) {
            take(kind::no_system, rank, cause.what());
        } catch (const device_error& cause) {
            take(kind::device, rank, cause.what());
        } catch (const failed_check& cause) {
            take(kind::check, cause.what());
        } catch (const std::exception& cause) {
            take(kind::other, cause.what());
        } catch (...) {
            take(kind::other, rank, "an exception that is no std::exception");
        }
    }

    std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(this, 1)); }

    [[noreturn]] void raise(const known_to_all& known) const {
        switch (kind_) {
        case kind::invalid:
            raise_as<invalid_argument>(known);
        case kind::no_memory:
            raise_as<out_of_memory>(known);
        case kind::no_system:
            raise_as<unavailable>(known);
        case kind::device:
            raise_as<device_error>(known);
        case kind::check:
            raise_as<failed_check>(known);
        default:
            raise_as<error>(known);
        }
    }

private:
    enum class kind : std::uint8_t { invalid, no_memory, no_system, device, check, other };

    template <class Error>
    struct everywhere : Error, known_to_all {
        everywhere(const char* text, const known_to_all& known)
            : Error(text), known_to_all(known) {}
    };

    template <class Error>
    [[noreturn]] void raise_as(const known_to_all& known) const {
        throw everywhere<Error>(text_.data(), known);
    }

    void take(kind which, const char* text) {
        kind_ = which;
        (void)std::snprintf(text_.data(), text_.size(), "%s", text);
    }

    /// For a fault of a machine, which only the rank's number can place.
    void take(kind which, std::size_t rank, const char* text) {
        kind_ = which;
        (void)std::snprintf(text_.data(), text_.size(), "rank %zu: %s", rank, text);
    }

    kind kind_ = kind::other;
    std::array<char, 8191> text_{};
};

} // namespace weft::detail::distribution
