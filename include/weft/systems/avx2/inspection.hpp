// Lanes that hold nothing, on which vetting.hpp tries a functor. Every body of an `if_` or a
// `while_` runs once, under the stack watch.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/error.hpp>
#include <weft/core/function_ref.hpp>
#include <weft/lanes/control.hpp>
#include <weft/lanes/operations.hpp>
#include <weft/lanes/stack_watch.hpp>
#include <weft/lanes/varying.hpp>

#include <cstddef>
#include <type_traits>

namespace weft::detail::avx2_impl {

class lanes_as_scalar : public invalid_argument {
public:
    lanes_as_scalar()
        : invalid_argument("avx2: a lanewise functor put a lane value into a plain variable; "
                           "declare that as weft::lane<T, U>") {}
};

/// What the functor under inspection has done so far.
struct habits {
    bool loops = false, has_floats = false, has_elementary = false;
};

inline constinit thread_local habits inspected_habits;

struct inspected_lanes {
    static constexpr engine_traits traits{.records = true, .has_fallback = true};

    struct outer_lanes {};
    template <class T>
    struct storage {};
    template <class T, std::size_t Size>
    struct array {};

    /// What any operation gives: it converts to the storage of any type.
    struct nothing {
        template <class T>
        WEFT_HD operator storage<T>() const {
            return {};
        }
    };

    template <class Op, class... Operands>
    static nothing apply(Op, const Operands&...) {
        if constexpr ((one_of<Operands, storage<float>, storage<double>> || ...))
            inspected_habits.has_floats = true;
        if constexpr (requires { typename Op::own; }) inspected_habits.has_elementary = true;
        return {};
    }

    template <class GoesOnIf>
    static outer_lanes apply(op::narrow, const GoesOnIf&, const storage<bool>&) {
        return {};
    }

    /// No number would be right, so the inspection ends here if it can. Otherwise it goes on with
    /// 1, on which no division traps.
    template <class T>
    static T apply(op::only_lane, const storage<T>&) {
        if (!stack_watch::cannot_unwind()) throw lanes_as_scalar();
        stack_watch::note_unsteady_value();
        return T{1};
    }

    template <class Condition, class Then, class Otherwise>
    static void apply(op::branch, const Condition&, Then& then, Otherwise& otherwise) {
        inspect_body([&] { then(); });
        if constexpr (!std::is_same_v<std::remove_const_t<Otherwise>, no_body>)
            inspect_body([&] { otherwise(); });
    }

    template <class Condition, class Body>
    static void apply(op::loop, Condition& condition, Body& body) {
        inspected_habits.loops = true;
        inspect_body([&] {
            condition();
            body();
        });
    }

private:
    static void inspect_body(function_ref<> body) {
        stack_watch::run_body([&] {
            try {
                body();
            } catch (const impure_functor&) {
                throw;
            } catch (const lanes_as_scalar&) {
                throw;
            } catch (...) { // NOLINT(bugprone-empty-catch): it throws again if a lane gets there
            }
        });
    }
};

} // namespace weft::detail::avx2_impl
