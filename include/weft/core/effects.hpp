// What the functor that a host thread is running may do to memory, and the error if it does more.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>

namespace weft::detail {

struct report;

/// A functor's name, which is worked out only if someone reads it.
using lazy_name = std::string_view (*)();

/// What errors, printed lines and profilers need to know of the call that is running.
struct call_notes {
    /// The user's functors, outermost last. The last place stands for all that follow.
    lazy_name functors[4] = {};
    /// Makes a report of plain values once in each active lane. Null where a thread is one lane.
    void (*report_in_lanes)(const report&) = nullptr;

    bool empty() const { return functors[0] == nullptr && report_in_lanes == nullptr; }

    void add(lazy_name functor) {
        *std::find(std::begin(functors), std::end(functors) - 1, nullptr) = functor;
    }

    std::string names(std::string_view separator) const {
        std::string all;
        for (const lazy_name name : functors)
            if (name != nullptr) all.append(all.empty() ? "" : separator).append(name());
        return all;
    }
};

struct effect_rules {
    /// The primitive may call its functors more than once for an element.
    bool must_be_pure = false;
    /// No lane is active, but plain C++ still runs, as on the right of an `&&` that is settled.
    bool idle = false;
    call_notes call{};
};

inline constinit thread_local effect_rules current_rules;

/// Rules that have no notes of their own keep those of the call.
class rules_scope {
public:
    explicit rules_scope(effect_rules rules) : outer_(current_rules) {
        current_rules.must_be_pure = rules.must_be_pure;
        current_rules.idle = rules.idle;
        if (!rules.call.empty()) current_rules.call = rules.call;
    }
    rules_scope(const rules_scope&) = delete;
    rules_scope& operator=(const rules_scope&) = delete;
    ~rules_scope() { current_rules = outer_; }

private:
    effect_rules outer_;
};

/// A store or an atomic where `must_be_pure` holds.
class impure_functor : public invalid_argument {
public:
    impure_functor() : impure_functor("a functor") { is_named_ = false; }

    explicit impure_functor(std::string_view name)
        : invalid_argument(message(
              name, " is not pure: it calls weft::store or an atomic that changes memory. An "
                    "operator, a predicate and the functor of a transform_iterator may run more "
                    "than once for an element. Do those writes in a for_each or a transform, and "
                    "pass on what it has written")) {}

    bool is_named() const { return is_named_; }

private:
    bool is_named_ = true;
};

[[noreturn, gnu::noinline, gnu::cold]] inline void refuse_write() {
    throw impure_functor();
}

/// In a handler: throws the error on, with the name of `F` unless an inner functor has given its.
template <class F>
[[noreturn, gnu::noinline, gnu::cold]] void blame(const impure_functor& caught) {
    throw caught.is_named() ? caught : impure_functor(type_name<F>());
}

/// Every store and every atomic update asks this first.
WEFT_HD inline bool may_write() {
#ifdef __CUDA_ARCH__
    // Device code has no rules to consult. This byte costs no instruction, but shows in the
    // attributes of each kernel that can get here, where systems/cuda/vetting.hpp looks for it.
    __shared__ char mark_of_a_writer;
    asm volatile("" ::"l"(__cvta_generic_to_shared(&mark_of_a_writer)));
    return true;
#else
    if (current_rules.must_be_pure) refuse_write();
    return !current_rules.idle;
#endif
}

} // namespace weft::detail
