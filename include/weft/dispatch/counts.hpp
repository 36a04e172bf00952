// What becomes of the count of a compaction or of runs: the caller waits for it, or has it left in
// a slot.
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
#include <weft/systems/common/waiting.hpp>
#include <weft/systems/contract.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Stands for the slot of a call that returns its count.
struct no_slot {};

enum class counted_call : std::uint8_t {
    copy_if,
    copy_flagged,
    reduce_by_key,
    run_length_encode,
    unique
};

/// A kernel can report only a string literal, so each call has one for each cause.
struct call_texts {
    const char *name, *lacks_room, *overlaps;
};

WEFT_HD constexpr call_texts texts_of(counted_call call) {
#define WEFT_TEXTS_OF(name)                                                                        \
    case counted_call::name:                                                                       \
        return {#name, #name ": the output has too little room for the results",                   \
                #name                                                                              \
                ": an output overlaps an input or another output; give it memory of its own"}
    switch (call) {
        WEFT_TEXTS_OF(copy_if);
        WEFT_TEXTS_OF(copy_flagged);
        WEFT_TEXTS_OF(reduce_by_key);
        WEFT_TEXTS_OF(run_length_encode);
        WEFT_TEXTS_OF(unique);
    }
#undef WEFT_TEXTS_OF
    return {};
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
template <class System>
struct check_room {
    pointer<System, std::size_t> count;
    std::size_t room;
    counted_call call;
    bool ends_at_overlap;

    template <class U>
    WEFT_HD void operator()(const U&) const {
        const auto fits = weft::load(count, 0) <= room;
        weft::check(fits, ends_at_overlap ? texts_of(call).overlaps : texts_of(call).lacks_room);
        weft::if_(!fits, [&] { weft::store(count, 0, 0u); });
    }
};

/// One call whose number of results depends on the data.
template <class System, class Slot>
class counting_call;

template <class System>
class counting_call<System, no_slot> {
public:
    template <class In, class Out>
    counting_call(counted_call call, const In& in, size_on<System> n, const Out& out, no_slot)
        : limit(texts_of(call).name, in, n, out), size(for_system(n)) {}

    /// Calls `primitive(size, room, slot)`, and returns the count once it knows that they fit.
    template <class Primitive>
    std::size_t run(const Primitive& primitive) const {
        if (size.bound() == 0) return 0;
        return limit.admit(wait_for<System, std::size_t>(limit.call(), [&](std::size_t* slot) {
            primitive(for_system(size), limit.room(), slot);
        }));
    }

    const output_limit limit;
    const size_on<System> size; ///< Of the input.
};

template <class System>
class counting_call<System, count_slot<System>> {
public:
    template <class In, class Out>
    counting_call(counted_call call, const In& in, size_on<System> n, const Out& out,
                  count_slot<System> slot)
        : limit(texts_of(call).name, in, n, out), size(for_system(n)), call_(call),
          slot_(slot.get()), earlier_count_(size.count().data() == slot_ ? 1 : 0) {
        const std::string_view name = limit.call();
        require_room(name, "the slot", slot, 1);
        require_apart<System>(name, in, n.bound(), slot, 1);
        require_apart<System>(name, out, limit.room(), slot, 1);
        if constexpr (!host_system<System>) {
            // The last tile may write the new count before another has read the old one.
            if (earlier_count_.size() == 0) return;
            current_driver<System>().copy(slot_, earlier_count_.data(), sizeof *slot_);
            size = {size.bound(), earlier_count_.view()};
        }
    }

    /// As above, but it returns the size of the output, and does not wait.
    template <class Primitive>
    size_on<System> run(const Primitive& primitive) const {
        if (size.bound() == 0)
            put_in_slot<System>(slot_, std::size_t{0});
        else
            primitive(for_system(size), limit.room(), slot_);
        const pointer<System, std::size_t> count(slot_, 1);
        if constexpr (host_system<System>) {
            const std::size_t found = std::exchange(*slot_, 0);
            *slot_ = limit.admit(found);
        } else if (limit.room() < size.bound()) {
            run_once<System>(
                check_room<System>{count, limit.room(), call_, limit.ends_at_overlap()});
        }
        return {limit.room(), count};
    }

    const output_limit limit;
    size_on<System> size;

private:
    counted_call call_;
    std::size_t* slot_;
    temporary<System, std::size_t> earlier_count_;
};

} // namespace weft::detail
