// Reductions and scans across ranks. Each rank folds its stretch, and all hear those totals.
#pragma once

#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/detail/transfer.hpp>
#include <weft/lanes.hpp>
#include <weft/parallel.hpp>

#include <cstddef>
#include <functional>
#include <tuple>

namespace weft {
namespace detail::distribution {

/// The fold of each rank that has any elements.
template <class System, class Total>
struct rank_totals {
    rows<System, Total> all;
    std::size_t earlier = 0; ///< How many of them are of the ranks before this one.

    template <class In, class Op>
    rank_totals(const communicator& ranks, In first, std::size_t n, const Op& op) {
        rows<System, Total> own(n > 0 ? 1 : 0);
        if (n > 0) {
            parallel<System>::transform(first, 1, own.begin(), std::identity{});
            parallel<System>::reduce(first + 1, n - 1, own.get(0), op, own.begin());
        }
        const transfer to_all = transfer::to_all(ranks, own.size());
        all = to_all.send<System>(own);
        earlier = to_all.arrivals()[ranks.rank()];
    }
};

template <bool>
struct lanewise_if {};
template <>
struct lanewise_if<true> {
    using is_lanewise = void;
};

/// From a position, the fold of the earlier ranks and an element: that element, and at position 0
/// with that fold before it. So the scan needs no further pass.
template <class Op>
struct carry_into_first : lanewise_if<lanewise_function<Op>> {
    Op op;

    WEFT_HOST_CALLS_ALLOWED
    template <class Row>
    WEFT_HD auto operator()(const Row& row) const {
        auto value = std::get<1>(row);
        value = std::get<2>(row);
        weft::if_(std::get<0>(row) == 0u, [&, this] { value = fold(op, std::get<1>(row), value); });
        return value;
    }
};

} // namespace detail::distribution

namespace distributed {

/// Folds the elements of all ranks onto `init`, and returns the same bits on each.
template <class System, iterator_on<System> In, class T, class Op>
auto reduce(const communicator& ranks, In first, size_on<System> n, const T& init, Op op) {
    using namespace detail::distribution;
    using total = detail::wider<detail::value_of<In>, T>;
    return ranks.together([&]() -> total {
        if (ranks.is_alone()) return parallel<System>::reduce(first, n, init, op);
        detail::require_room("reduce", "the input", first, n.bound());
        rank_totals<System, total> totals(ranks, first, n.get(), op);
        // Systems group a floating fold differently, so one rank decides.
        rows<System, total> whole(ranks.rank() == 0 ? 1 : 0);
        if (ranks.rank() == 0)
            parallel<System>::reduce(totals.all.begin(), totals.all.size(), init, op,
                                     whole.begin());
        return transfer::to_all(ranks, whole.size()).template send<System>(whole).get(0);
    });
}

template <class System, iterator_on<System> In>
auto sum(const communicator& ranks, In first, size_on<System> n) {
    return distributed::reduce<System>(ranks, first, n, detail::value_of<In>{}, std::plus<>{});
}

/// `out[i]` folds the elements of the earlier ranks, and this rank's up to `i`.
template <class System, iterator_on<System> In, output_on<System> Out, class Op>
void inclusive_scan(const communicator& ranks, In first, size_on<System> n, Out out, Op op) {
    using namespace detail::distribution;
    using par = parallel<System>;
    using total = detail::accumulator<In, Out>;
    ranks.together([&] {
        if (ranks.is_alone()) return par::inclusive_scan(first, n, out, op);
        detail::require_one_to_one<System>("inclusive_scan", first, n, out);
        rank_totals<System, total> totals(ranks, first, n.get(), op);
        if (totals.earlier == 0) return par::inclusive_scan(first, n, out, op);
        const total carry =
            par::reduce(totals.all.begin() + 1, totals.earlier - 1, totals.all.get(0), op);
        const zip_iterator numbered(counting_iterator<std::size_t>(0),
                                    constant_iterator<total>(carry), first);
        par::inclusive_scan(transform_iterator(numbered, carry_into_first<Op>{{}, op}), n, out, op);
    });
}

/// `out[i]` folds `init`, the elements of the earlier ranks, and this rank's before `i`.
template <class System, iterator_on<System> In, output_on<System> Out, class T, class Op>
void exclusive_scan(const communicator& ranks, In first, size_on<System> n, Out out, const T& init,
                    Op op) {
    using par = parallel<System>;
    using total = detail::accumulator<In, Out>;
    ranks.together([&] {
        if (ranks.is_alone()) return par::exclusive_scan(first, n, out, init, op);
        detail::require_one_to_one<System>("exclusive_scan", first, n, out);
        const total start = detail::initial<total, Op>("exclusive_scan", init);
        detail::distribution::rank_totals<System, total> totals(ranks, first, n.get(), op);
        par::exclusive_scan(first, n, out,
                            par::reduce(totals.all.begin(), totals.earlier, start, op), op);
    });
}

} // namespace distributed
} // namespace weft
