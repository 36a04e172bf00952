// Everything that a system supplies: a driver, the primitives, and what it needs to know of
// functors.
//
// A system has a tag in core/systems.hpp, and a folder here whose code is in the namespace
// `detail::NAME_impl`. The functions below are deleted. The system overloads each of them in its
// own namespace, with `on<System>` for `any_system`, and argument-dependent lookup finds those.
//
// `parallel` has already checked room and overlap, and turned contiguous iterators into addresses.
// Work goes to the current context's queue. A primitive writes its count or its fold to a slot in
// the system's memory, and does not wait for it. Memory for the call's own use is a `temporary`.
#pragma once

#include <weft/core/arguments.hpp>
#include <weft/core/context.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/group/group.hpp>
#include <weft/systems/common/rows.hpp>

#include <cstddef>

namespace weft::detail {

// The driver. A system specialises `driver<System>` of core/context.hpp, with these members:
//
//     tag                              a struct in the system's namespace, based on `any_system`
//     driver(arguments...)             those of a `context`, and none for the default device. It
//                                      throws `unavailable`, with the reason, if there is none
//     allocate(bytes), deallocate(p)   aligned to `allocation_alignment`; throws `out_of_memory`
//     synchronize(), check_errors()    as those of `parallel`
//     trim()                           frees what the driver holds for reuse
//     capabilities(idle_scratch_bytes)
//
// A system with memory of its own also has:
//
//     copy(from, to, bytes)            within the system, in queue order
//     upload(...), download(...)       the same, with host memory that is free again on return
//     reaches(other)                   whether `copy` can read that driver's memory
//     is_emulated()                    optional and static: whether the default device is software
//
// A system whose queue can be captured into a graph also has:
//
//     is_capturing()                   if so, temporaries come from the next two, and none waits
//     allocate_in_graph(bytes), deallocate_in_graph(p)

struct any_system {};

/// The first argument of each function below.
template <class System>
struct on : driver<System>::tag {};

/// A slot that the host can wait for. A system specialises it, with these members:
///
///     returned(call)   throws if the current context cannot wait; `call` is the name for errors
///     slot()           the `result` of a `do_reduce`; for a `std::size_t`, also a `count`
///     wait()           waits for all queued work, and returns the `T`
template <class System, class T>
class returned;

/// Stands for `size_for<System>`: a `size_on<System>`, or on the host a `std::size_t`. Grids and
/// scratch follow the bound. The size may be 0, but the bound is not if the primitive has a slot.
struct any_size {
    template <class Size>
    any_size(const Size&);
};

// Functors. A system calls them with scalars, unless its tag names a lane engine as `lanes`;
// lanes/varying.hpp states what an engine supplies. Before a call on `n` elements, each functor is
// shown to the system, which may refuse it or note something in its `on<System>`. A system that
// needs no such step leaves these two out.

/// An operator, a predicate or the functor of a transform, which will be called on `Arguments`.
template <class... Arguments, class F>
void vet_function(any_system&, F& f, std::size_t n) = delete;

/// The functor of a `for_each`, which may change the elements of `In`.
template <class In, class F>
void vet_visitor(any_system&, F& f, std::size_t n) = delete;

/// Only for a system that traces: traces a read of `first`, and runs nothing.
template <class In>
void vet_input(any_system&, const In& first) = delete;

// Primitives. `parallel` documents their results. `Acc` is the type in which values are folded.
// An operator may not commute, and must never see a value that is not from the input.

template <class In, class F>
void do_for_each(any_system, In first, any_size n, F& f, launch shape) = delete;

template <class In, class Out, class F>
void do_transform(any_system, In first, any_size n, Out out, F& f) = delete;

/// A floating result has the same bits on every run, whatever the bound.
template <class In, class Acc, class Op, class Out>
void do_reduce(any_system, In first, any_size n, Acc init, Op& op, Out result) = delete;

/// In both scans, `out` may be `first`.
template <class Acc, class In, class Out, class Op>
void do_inclusive_scan(any_system, In first, any_size n, Out out, Op& op) = delete;

template <class In, class Out, class Acc, class Op>
void do_exclusive_scan(any_system, In first, any_size n, Out out, const Acc& init, Op& op) = delete;

/// The `init` of an inclusive scan.
struct no_init {};

/// `Init` is `no_init` or `Acc`. The bound is not 0, and `out` may be `values`.
template <class Acc, class Keys, class Values, class Out, class Init, class Op>
void do_scan_by_key(any_system, Keys keys, any_size n, Values values, Out out, const Init& init,
                    Op& op) = delete;

/// Where a compaction writes the elements that it does not keep, but none of those past `room`.
template <class Out = discard_iterator<>>
struct rejects {
    Out out{};
    std::size_t room = 0;
};

template <class Out>
rejects(Out, std::size_t) -> rejects<Out>;

// The next four write how many results there are to `count`, but none of those past `room`.

template <class In, class Out, class Pred, class Rest>
void do_copy_if(any_system, In first, any_size n, Out out, std::size_t room, Pred& pred,
                std::size_t* count, rejects<Rest> rest) = delete;

template <class In, class Out, class Flags>
void do_copy_flagged(any_system, In first, any_size n, Out out, std::size_t room, Flags flags,
                     std::size_t* count) = delete;

template <class Acc, class Keys, class Values, class OutKeys, class OutValues, class Op>
void do_reduce_by_key(any_system, Keys keys, any_size n, Values values, OutKeys out_keys,
                      OutValues out_values, std::size_t room, Op& op, std::size_t* count) = delete;

/// It counts in `Length`, an unsigned type of 32 or 64 bits.
template <class Length, class Keys, class OutKeys, class OutLengths>
void do_run_length_encode(any_system, Keys keys, any_size n, OutKeys out_keys,
                          OutLengths out_lengths, std::size_t room, std::size_t* count) = delete;

/// Optional: a `do_copy_if` onto its own input. Without it, that goes through a temporary.
template <class It, class Pred>
void do_keep_if(any_system, It first, any_size n, Pred& pred, std::size_t* count) = delete;

/// Runs one or more groups, within the limits below. lanes/group/group.hpp states what they get.
template <unsigned Threads, class F, class... T>
void do_for_each_group(any_system, unsigned count, const F& f, shared<T>... arrays) = delete;

group_limits do_limits_of_groups(any_system) = delete;

/// Sorts rows of `data` stably, by the `key_rank` of the low `bits` of their keys. The bound is at
/// least 2, and `spare` has room for it. A value is `no_value`, or an `opaque` of at most 16 bytes.
/// If the call fails, `data` still holds every row.
template <class Key, class Value, class Order>
void do_sort(any_system, rows<Key, Value> data, rows<Key, Value> spare, any_size n, int bits,
             Order order) = delete;

/// On a GPU only. Sorts `n` rows with integer keys into `to`, ascending, so that the first pass
/// makes the copy. `from` does not change, and `n` is at least 2.
template <class Key, class Value>
void do_sort_copy(any_system, rows<Key, Value> from, std::size_t n, rows<Key, Value> to) = delete;

/// Copies keys and values, or fails before it has changed either.
template <class Key, class Value>
void do_move_rows(any_system, rows<Key, Value> from, any_size n, rows<Key, Value> to) = delete;

} // namespace weft::detail
