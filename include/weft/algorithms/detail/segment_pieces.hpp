// How a segmented reduction on groups joins the folds of neighbouring threads and stretches.
#pragma once

#include <weft/groups.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// Flags of a piece. Joining two pieces unites their flags.
inline constexpr std::uint32_t piece_restarts = 1, piece_has_fault = 2;

/// Joins *pieces*. One is a tuple of flags and the fold of some consecutive elements. If a segment
/// begins among them, it restarts, and the fold is that of `init` and that segment's elements.
/// Pieces join associatively, which makes a plain scan a segmented one.
template <class Op>
struct piece_folder {
    mutable Op op;

    WEFT_HOST_CALLS_ALLOWED
    template <class Value>
    WEFT_HD Value fold_values(const Value& a, const Value& b) const {
        if constexpr (std::is_void_v<engine_of<Value>>)
            return combine(op, a, b);
        else
            return purely<Op>([&] { return as_item<Value>(call_on_lanes(op, a, b)); });
    }

    template <class Piece>
    WEFT_HD Piece operator()(const Piece& a, const Piece& b) const {
        auto value = std::get<1>(b);
        weft::if_((std::get<0>(b) & piece_restarts) == 0u,
                  [&, this] { value = fold_values(std::get<1>(a), value); });
        return {std::get<0>(a) | std::get<0>(b), value};
    }
};

/// The arguments that the two kernels share.
template <class System, class Out, class Acc, class Op>
struct segment_results {
    Out out;
    Acc init;
    piece_folder<Op> join;
    /// For each stretch: the fold of its first segment's elements, and that of its last piece.
    memory_iterator<System, Acc> heads, tails;
    /// For each stretch: the flags of its last piece, and above those one more than the segment
    /// that began earlier and ends there, if any.
    pointer<System, std::size_t> notes;
    /// How many there are. It follows from the offsets alone, so no bound changes the bits of a
    /// floating result.
    pointer<System, std::size_t> stretches;
};

/// Scans the tails, and completes each segment that began in an earlier stretch. Each thread takes
/// a run of consecutive stretches.
template <class System, class Results>
struct join_stretches : Results {
    using is_trusted = void;
    pointer<System, std::uint32_t> faults;

    template <class Group>
    WEFT_HD void operator()(Group group) const {
        using number = lane<std::uint32_t, Group>;
        using piece = std::tuple<number, lane<decltype(Results::init), Group>>;
        const number count = cast<std::uint32_t>(weft::load(this->stretches, 0)),
                     run = (count + (Group::size() - 1)) / Group::size();
        const number first = weft::min(group.thread() * run, count),
                     last = weft::min(first + run, count);
        const auto piece_at = [&](const number& k) {
            return piece(cast<std::uint32_t>(weft::load(this->notes, k)) % 4u,
                         group.read(this->tails, k));
        };

        piece own = piece_at(weft::min(first, count - 1u));
        number k = first + 1u;
        weft::while_([&] { return k < last; }, [&] { own = this->join(own, piece_at(k++)); });
        const auto found = fold_threads(group, own, this->join, (count + run - 1u) / run);
        weft::if_(group.thread() == 0u,
                  [&] { weft::store(faults, 0, std::get<0>(found.total) & piece_has_fault); });

        // The first stretch restarts, so it needs nothing from before.
        piece before = found.before;
        k = first;
        const auto complete = [&] {
            const auto completed = weft::load(this->notes, k) >> 2;
            weft::if_(completed > 0u, [&] {
                weft::store(
                    this->out, completed - 1u,
                    this->join.fold_values(std::get<1>(before), group.read(this->heads, k)));
            });
            before = this->join(before, piece_at(k++));
        };
        weft::while_([&] { return k < last && (std::get<0>(found.total) & piece_has_fault) == 0u; },
                     complete);
    }
};

} // namespace weft::detail
