// What the functor that a host thread is running may do to memory, and the error if it does more.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/error.hpp>

#include <string_view>
#include <utility>

namespace weft::detail {

struct effect_rules {
    /// The primitive may call its functors more than once for an element.
    bool must_be_pure = false;
    /// No lane is active, but plain C++ still runs, as on the right of an `&&` that is settled.
    bool idle = false;
};

inline constinit thread_local effect_rules current_rules;

class rules_scope {
public:
    explicit rules_scope(effect_rules rules) : outer_(std::exchange(current_rules, rules)) {}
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
