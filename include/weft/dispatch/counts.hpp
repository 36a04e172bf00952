// What becomes of a count or a position: the caller waits for it, or has it left in a slot.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/context.hpp>
#include <weft/core/effects.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/core/size.hpp>
#include <weft/core/temporary.hpp>
#include <weft/dispatch/checks.hpp>
#include <weft/lanes.hpp>
#include <weft/lanes/size.hpp>
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Stands for the slot of a call that returns its count.
struct no_slot {};

/// Tells an optional functor from the slot that may stand in its place.
template <class F, class System>
concept not_a_slot = !std::convertible_to<F&, count_slot<System>>;

/// Defines `NAME_call`, which names a `counting_call` in its errors. A kernel can report only a
/// string literal, so there is one for each cause.
#define WEFT_NAME_CALL(call)                                                                       \
    struct call##_call {                                                                           \
        static constexpr std::string_view name = #call;                                            \
        WEFT_HD static const char* failure(bool overlaps) {                                        \
            return overlaps ? #call WEFT_OVERLAP_TEXT                                              \
                            : #call ": the output has too little room for the results";            \
        }                                                                                          \
    }

/// Queues `*slot = value`.
template <class System, class Out, class T>
void put_in_slot(Out slot, const T& value) {
    std::identity same;
    do_transform(on<System>{}, constant_iterator<T>(value), size_for<System>(1), slot, same);
}

/// Queues one call of a functor.
template <class System, class F>
void run_once(F f) {
    const rules_scope may_write({});
    do_for_each(on<System>{}, counting_iterator(0u), size_for<System>(1), f, {});
}

/// An output that has overflowed is partly written, so later calls must take none of it.
template <class System, class Name>
struct check_room {
    pointer<System, std::size_t> count;
    std::size_t room;
    bool ends_at_overlap;
    size_on<System> rest_of; ///< If it is not 0, the output takes these less the count.

    template <class U>
    WEFT_HD void operator()(const U&) const {
        const auto found = weft::load(count, 0);
        const auto fits = (rest_of.bound() > 0 ? weft::load(rest_of) - found : found) <= room;
        detail::check_argument(fits, Name::failure(ends_at_overlap));
        weft::if_(!fits, [&] { weft::store(count, 0, 0u); });
    }
};

/// One call that gives a count or a position. `Slot` is `no_slot` or a `count_slot`.
///
///     auto call = counting<System, set_union_call>(slot, n.bound() + m.bound(), out);
///     n = call.reads(a, n);
///     m = call.reads(b, m);
///     return call.run([&](pointer<System, std::size_t> count) { ... });
///
/// The output needs room only for the results, and a bare pointer does not tell where it ends. So
/// other memory may lie within `room()`: the caller's ends the room, and is an error only if the
/// results reach it. Temporaries may lie there too, so never pass the output to a checked call.
template <class System, class Name, class Slot, class Out>
class counting_call {
    static constexpr bool waits = std::same_as<Slot, no_slot>;

public:
    counting_call(Slot slot, std::size_t most, const Out& out)
        : slot_(slot), out_(out), own_room_(std::min(room_of(out), most)), room_(own_room_),
          most_(most) {
        context<System>::current(); // a machine that lacks the system throws even for no elements
        if constexpr (!waits) {
            require_room(Name::name, "the slot", slot, 1);
            end_at(slot, most);
        }
    }

    /// Checks an input, and returns a size for it that stays valid when the slot is written.
    template <class In>
    [[nodiscard]] size_on<System> reads(const In& first, size_on<System> n) {
        n = compacts(first, n);
        if (in_place_) refuse_overlap(Name::name);
        return n;
    }

    /// As `reads`, but columns of the output may be those of the input. See `compact_into`.
    template <class In>
    [[nodiscard]] size_on<System> compacts(const In& first, size_on<System> n) {
        require_room(Name::name, "the input", first, n.bound());
        if (room_ > 0 && n.bound() > 0) {
            const clearance clear = clearance_of<System>(out_, room_, first, n.bound());
            room_ = clear.elements;
            in_place_ = in_place_ || clear.in_place;
        }
        end_at(n.count().begin(), most_);
        if constexpr (!waits) require_apart<System>(Name::name, first, n.bound(), slot_, 1);
        n = for_system(n);
        has_input_ = has_input_ || n.bound() > 0;
        if constexpr (!waits && !host_system<System>) {
            // The last tile may write the new count before another has read the old one.
            if (n.count().data() != slot_.get()) return n;
            if (!earlier_count_)
                current_driver<System>().copy(slot_.get(), earlier_count_.emplace(1).data(),
                                              sizeof(std::size_t));
            return {n.bound(), earlier_count_->view()};
        }
        return n;
    }

    /// Ends the room where the output meets the start of `other` within `reach` elements.
    template <class Other>
    void end_at(const Other& other, std::size_t reach) {
        reach = std::min(reach, room_);
        if (reach == 0 || room_of(other) == 0) return;
        const clearance clear = clearance_of<System>(out_, reach, other, 1);
        if (clear.in_place || clear.elements < reach) room_ = clear.in_place ? 0 : clear.elements;
    }

    /// How many results the output can take. Kernels count all results, but write none past these.
    std::size_t room() const { return room_; }
    bool in_place() const { return in_place_; }

    /// Calls `queue(count)`, unless every input is empty, which gives 0. Its kernels store the
    /// count once and never read it, since it may lie in the host's memory. With `no_slot`, this
    /// waits and returns the count, and otherwise it returns the size of the output.
    template <class Queue>
    auto run(const Queue& queue) const {
        if constexpr (waits) {
            if (!has_input_) return std::size_t{0};
            return admit(wait_for<System, std::size_t>(Name::name, [&](std::size_t* count) {
                queue(pointer<System, std::size_t>(count, 1));
            }));
        } else {
            const pointer<System, std::size_t> count(slot_.get(), 1);
            if (has_input_)
                queue(count);
            else
                put_in_slot<System>(count.data(), std::size_t{0});
            if constexpr (!is_discard<Out>) admit_slot(0);
            return size_on<System>(room_, count);
        }
    }

    /// For a second output, which takes the rest of `n` elements after another call's `count`.
    void admit_rest(size_on<System> n, [[maybe_unused]] size_on<System> count) const {
        if (room_ >= n.bound()) return;
        if constexpr (waits)
            admit(n.get() - count.bound());
        else
            admit_slot(n);
    }

private:
    void admit_slot(size_on<System> rest_of) const {
        const pointer<System, std::size_t> count(slot_.get(), 1);
        if constexpr (host_system<System>) {
            const std::size_t found = std::exchange(count[0], 0);
            admit(rest_of.bound() > 0 ? rest_of.bound() - found : found);
            count[0] = found;
        } else if (room_ < most_) {
            run_once<System>(check_room<System, Name>{count, room_, room_ < own_room_, rest_of});
        }
    }

    std::size_t admit(std::size_t count) const {
        if (count <= room_) return count;
        if (room_ < own_room_) refuse_overlap(Name::name);
        refuse_room(Name::name, "the output", own_room_, count);
    }

    Slot slot_;
    Out out_;
    std::size_t own_room_, room_; ///< Up to the end of the output; and up to an overlap too.
    std::size_t most_;
    bool in_place_ = false, has_input_ = false;
    std::optional<temporary<System, std::size_t>> earlier_count_;
};

/// Starts a call whose count is at most `most`, and which writes that many results to `out`.
template <class System, class Name, class Slot, class Out = discard_iterator<>>
counting_call<System, Name, Slot, Out> counting(Slot slot, std::size_t most, const Out& out = {}) {
    return {slot, most, out};
}

} // namespace weft::detail
