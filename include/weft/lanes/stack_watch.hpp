// Finds the plain variables that the body of an `if_` or a `while_` changes.
//
// Such a variable would change once for all lanes. C++ cannot list what a lambda captures, but a
// functor's variables all lie on the stack, between its caller and the `if_`. An engine that only
// records or inspects never writes to a lane value after making it. So if any of those bytes differ
// after the body, it has changed a plain variable, whatever the type and whatever the data.
#pragma once

#include <weft/core/function_ref.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

namespace weft::detail {

class stack_watch {
public:
    /// Every body is run, so a recursion that only lanes end would never end. This is the nesting
    /// of blocks that the C++ standard recommends as a compiler's least limit.
    static constexpr unsigned max_depth = 256;

    struct findings {
        bool changed_plain_variable = false;
        bool nested_too_deep = false;
        /// AddressSanitizer can keep variables off the stack, where no change is seen.
        bool was_blind = false;
        /// A plain value differs from element to element, so one run does not stand for all.
        bool met_unsteady_value = false;
    };

    /// Runs `functor`, whose lanes pass each body to `run_body`.
    static findings over(function_ref<> functor, bool is_noexcept = false) {
        stack_watch watch;
        watch.is_noexcept_ = is_noexcept;
        below_a_mark([&](std::uintptr_t mark) {
            watch.top_ = mark;
            functor();
        });
        return watch.found_;
    }

    static bool is_on() { return current_ != nullptr; }

    /// Whether an exception would end the program before it left the functor.
    static bool cannot_unwind() { return is_on() && current_->is_noexcept_; }

    static void note_unsteady_value() {
        if (is_on()) current_->found_.met_unsteady_value = true;
    }

    /// A fence or a barrier, past which memory may hold what other lanes have written.
    static void note_synchronisation() {
        if (is_on()) current_->has_synchronised_ = true;
    }

    /// A plain number is loaded from memory that the call may change. An inspection writes nothing,
    /// so past a synchronisation that number is stale, and could steer the functor anywhere.
    [[gnu::noinline, gnu::cold]] static void note_plain_load() {
        if (!is_on() || !current_->has_synchronised_) return;
        note_unsteady_value();
        if (!cannot_unwind()) throw std::runtime_error("the inspection has met a stale number");
    }

    [[gnu::noinline]] static void run_body(function_ref<> body) {
        if (!is_on()) return body();
        stack_watch& watch = *current_;
        if (watch.depth_ == max_depth) watch.found_.nested_too_deep = true;
        if (watch.found_.nested_too_deep) return;

        const auto compare = [&](std::uintptr_t bottom) {
            const auto variable = reinterpret_cast<std::uintptr_t>(&body);
            if (variable < bottom || variable > watch.top_) watch.found_.was_blind = true;
            const std::uint64_t before = checksum(bottom, watch.top_);
            const level deeper{++watch.depth_};
            body();
            if (checksum(bottom, watch.top_) != before) watch.found_.changed_plain_variable = true;
        };
        below_a_mark(compare);
    }

private:
    struct level {
        unsigned& depth;
        ~level() { --depth; }
    };

    stack_watch() : outer_(std::exchange(current_, this)) {}
    ~stack_watch() { current_ = outer_; }

    /// Calls `f` with an address that lies below all its callers' variables and above its own. The
    /// compiler cannot see what is called, so it has put all that `f` can reach into memory.
    [[gnu::noinline]] static void below_a_mark(function_ref<std::uintptr_t> f) {
        asm volatile("" : "+m"(f) : : "memory");
        f(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)));
        asm volatile("" : : : "memory"); // a tail call would give this frame away
    }

    [[gnu::always_inline, gnu::no_sanitize_address]] static std::uint64_t mixed(std::uint64_t x) {
        x *= 0x9e3779b97f4a7c15u;
        return x << 32 | x >> 32;
    }

    /// Each step is one to one, so a change to one word always shows.
    [[gnu::noinline, gnu::no_sanitize_address]] static std::uint64_t checksum(std::uintptr_t first,
                                                                              std::uintptr_t last) {
        using word [[gnu::may_alias]] = std::uint64_t;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* next = reinterpret_cast<const volatile word*>(first);
        std::size_t left = (last - first) / sizeof(word);
        std::uint64_t sum = 0, second = 0, third = 0, fourth = 0; // a step's latency is four cycles
        for (; left >= 4; left -= 4, next += 4) {
            sum = mixed(sum ^ next[0]);
            second = mixed(second ^ next[1]);
            third = mixed(third ^ next[2]);
            fourth = mixed(fourth ^ next[3]);
        }
        for (; left > 0; --left)
            sum = mixed(sum ^ *next++);
        sum = mixed(mixed(mixed(sum) ^ second) ^ third) ^ fourth;
#ifdef VALGRIND_MAKE_MEM_DEFINED
        (void)VALGRIND_MAKE_MEM_DEFINED(&sum, sizeof sum); // the gaps between variables count too
#endif
        return sum;
    }

    static inline constinit thread_local stack_watch* current_ = nullptr;

    stack_watch* outer_;
    std::uintptr_t top_ = 0;
    unsigned depth_ = 0;
    bool is_noexcept_ = false, has_synchronised_ = false;
    findings found_;
};

} // namespace weft::detail
