// An all-to-all exchange: each rank sends slices of its elements to each.
#pragma once

#include <weft/core/allocation.hpp>
#include <weft/core/copy.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/distributed/detail/collectives.hpp>
#include <weft/distributed/detail/rows.hpp>
#include <weft/distributed/share.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail::distribution {

using distributed::share;
using positions = std::vector<std::size_t>;

/// It is planned once, and can then move any number of columns. All of it is collective.
class transfer {
public:
    /// Some elements that go to a rank, or come from it.
    struct slice {
        std::size_t rank = 0, first = 0, count = 0;
    };

    /// Rank `r` gets the elements from `firsts[r]` up to `ends[r]`. These slices may overlap.
    transfer(const communicator& ranks, std::span<const std::size_t> firsts,
             std::span<const std::size_t> ends)
        : ranks_(ranks), sent_(ranks.size()), received_(ranks.size()) {
        std::vector<std::uint64_t> counts(ranks.size());
        for (std::size_t r = 0; r < counts.size(); ++r) {
            counts[r] = ends[r] - firsts[r];
            sent_[r] = {r, firsts[r], counts[r]};
        }
        std::vector<std::uint64_t> arriving = counts;
        if (!ranks.is_alone()) ranks.agree().all_to_all(counts.data(), arriving.data());
        for (std::size_t r = 0, first = 0; r < counts.size(); first += arriving[r++])
            received_[r] = {r, first, arriving[r]};
    }

    /// Rank `r` gets those from `cuts[r]` up to `cuts[r + 1]`.
    transfer(const communicator& ranks, std::span<const std::size_t> cuts)
        : transfer(ranks, cuts.first(ranks.size()), cuts.subspan(1)) {}

    /// Every rank gets all `n`.
    static transfer to_all(const communicator& ranks, std::size_t n) {
        return {ranks, positions(ranks.size(), 0), positions(ranks.size(), n)};
    }

    /// One rank gets all `n`.
    static transfer to_one(const communicator& ranks, std::size_t rank, std::size_t n) {
        positions ends(ranks.size());
        ends[rank] = n;
        return {ranks, positions(ranks.size(), 0), ends};
    }

    /// One long array goes from some stretches into others.
    static transfer between(const share& from, const share& to) {
        positions cuts;
        for (const std::size_t first : to.firsts())
            cuts.push_back(std::clamp(first, from.first(), from.end()) - from.first());
        return {from.ranks(), cuts};
    }

    /// The slices are in the order of their ranks, and all senders have as many for a rank. The
    /// first of every sender arrive first, then the second, and so on.
    static transfer interleaved(const communicator& ranks, std::vector<slice> sent) {
        positions cuts(ranks.size() + 1), counts;
        for (const slice& each : sent) {
            ++cuts[each.rank + 1];
            counts.push_back(each.count);
        }
        std::partial_sum(cuts.begin(), cuts.end(), cuts.begin());
        transfer made(ranks, cuts);
        positions arriving(made.size());
        made.move(counts.data(), arriving.data());

        made.sent_ = std::move(sent);
        made.received_.clear();
        for (std::size_t k = 0, first = 0, turns = arriving.size() / ranks.size(); k < turns; ++k)
            for (std::size_t r = 0; r < ranks.size(); first += arriving[r++ * turns + k])
                made.received_.push_back({r, first, arriving[r * turns + k]});
        return made;
    }

    /// Takes an answer to each element back to where that came from. It is not collective.
    transfer reversed() const {
        transfer back = *this;
        back.sent_.swap(back.received_);
        return back;
    }

    /// How many elements arrive here. Unless they are interleaved, they lie in the order of their
    /// senders.
    std::size_t size() const { return received_.back().first + received_.back().count; }

    /// Where each slice of those starts, and then the end.
    positions arrivals() const {
        positions firsts;
        for (const slice& each : received_)
            firsts.push_back(each.first);
        firsts.push_back(size());
        return firsts;
    }

    /// Each element is `width` items, in the host's memory.
    template <class T>
    void move(const T* from, T* to, std::size_t width = 1) const {
        static_assert(std::is_trivially_copyable_v<T>);
        const auto room = [&](const slice& arriving) { return to + arriving.first * width; };
        exchange(from, room, width);
        for_own_slices([&](const slice& leaving, const slice& arriving) {
            std::copy_n(from + leaving.first * width, leaving.count * width, room(arriving));
        });
    }

    /// The slices for which `to` has no room go to `rest`.
    template <class System, class T>
    void move(pointer<System, const T> from, pointer<System, T> to,
              pointer<System, T> rest = {}) const {
        if constexpr (!host_system<System>)
            if (!ranks_.is_alone() && !ranks_.native().reaches(System::name)) {
                allocation<plain_host, T> leaving(from.size()), arriving(size());
                weft::copy(from, leaving);
                move(std::as_const(leaving).data(), arriving.data());
                weft::copy(arriving.subspan(0, to.size()), to);
                weft::copy(arriving.subspan(to.size()), rest);
                return;
            }
        const auto room = [&](const slice& arriving) {
            return arriving.first < to.size()
                       ? to.subspan(arriving.first, arriving.count)
                       : rest.subspan(arriving.first - to.size(), arriving.count);
        };
        for_own_slices([&](const slice& leaving, const slice& arriving) {
            weft::copy(from.subspan(leaving.first, leaving.count), room(arriving));
        });
        context<System>::current().synchronize();
        exchange(from.data(), [&](const slice& arriving) { return room(arriving).data(); }, 1);
    }

    /// What arrives of some rows on `System`.
    template <class System, class Rows>
    rows<System, typename Rows::value_type> send(const Rows& from) const {
        rows<System, typename Rows::value_type> made(size());
        for_each_column_of(from, made, [this](const auto& own, auto& arrived) {
            this->move<System, range_value<decltype(own)>>(view_of<System>(own), arrived.view());
        });
        return made;
    }

private:
    /// Calls `f(leaving, arriving)` for those that stay on this rank.
    template <class F>
    void for_own_slices(const F& f) const {
        auto leaving = std::ranges::find(sent_, ranks_.rank(), &slice::rank);
        for (const slice& arriving : received_)
            if (arriving.rank == ranks_.rank()) f(*leaving++, arriving);
    }

    /// All other slices. `room` gives the address of one that arrives.
    template <class T, class Room>
    void exchange(const T* from, const Room& room, std::size_t width) const {
        if (ranks_.is_alone()) return;
        std::size_t total = 0;
        const auto add = [&, this]<class Byte>(std::vector<parcel<Byte>>& parcels,
                                               const slice& each, auto* first) {
            if (each.rank == ranks_.rank()) return;
            parcels.push_back(
                {each.rank, reinterpret_cast<Byte*>(first), each.count * width * sizeof(T)});
            total += parcels.back().size;
        };
        std::vector<parcel<const std::byte>> sent;
        std::vector<parcel<std::byte>> received;
        for (const slice& leaving : sent_)
            add(sent, leaving, from + leaving.first * width);
        for (const slice& arriving : received_)
            add(received, arriving, room(arriving));
        // Each rank starts with its neighbour, so that they do not all write to one at once.
        std::ranges::rotate(sent, std::ranges::upper_bound(sent, ranks_.rank(), {},
                                                           &parcel<const std::byte>::rank));
        ranks_.native().prepare(sent.size() + received.size(), total);
        ranks_.agree().exchange(sent, received);
    }

    communicator ranks_;
    std::vector<slice> sent_, received_;
};

} // namespace weft::detail::distribution
