// An all-to-all exchange: each rank sends a slice of its elements to each.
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
    /// Rank `r` gets the elements from `firsts[r]` up to `ends[r]`. These slices may overlap.
    transfer(const communicator& ranks, std::span<const std::size_t> firsts,
             std::span<const std::size_t> ends)
        : ranks_(ranks), sent_(ranks.size()), received_(ranks.size()) {
        std::vector<std::uint64_t> counts(ranks.size());
        for (std::size_t r = 0; r < counts.size(); ++r) {
            counts[r] = ends[r] - firsts[r];
            sent_[r] = {firsts[r], counts[r]};
        }
        std::vector<std::uint64_t> arriving = counts;
        if (!ranks.is_alone()) ranks.agree().all_to_all(counts.data(), arriving.data());
        for (std::size_t r = 0, first = 0; r < counts.size(); first += arriving[r++])
            received_[r] = {first, arriving[r]};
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

    /// Takes an answer to each element back to where that came from. It is not collective.
    transfer reversed() const {
        transfer back = *this;
        back.sent_.swap(back.received_);
        return back;
    }

    /// How many elements arrive here. They lie in the order of their senders.
    std::size_t size() const { return received_.back().first + received_.back().count; }

    /// Where those of each sender start, and then the end.
    positions arrivals() const {
        positions firsts;
        for (const slice& each : received_)
            firsts.push_back(each.first);
        firsts.push_back(size());
        return firsts;
    }

    /// Each element is `width` items, in memory that the host or MPI can reach.
    template <class T>
    void move(const T* from, T* to, std::size_t width = 1) const {
        static_assert(std::is_trivially_copyable_v<T>);
        const slice own = sent_[ranks_.rank()];
        exchange(from, to, width);
        std::copy_n(from + own.first * width, own.count * width,
                    to + received_[ranks_.rank()].first * width);
    }

    template <class System, class T>
    void move(pointer<System, const T> from, pointer<System, T> to) const {
        if constexpr (host_system<System>) {
            move(from.data(), to.data());
        } else if (ranks_.is_alone() || ranks_.native().reaches(System::name)) {
            const slice own = sent_[ranks_.rank()];
            weft::copy(from.subspan(own.first, own.count),
                       to.subspan(received_[ranks_.rank()].first, own.count));
            context<System>::current().synchronize();
            exchange(from.data(), to.data(), 1);
        } else {
            allocation<plain_host, T> leaving(from.size()), arriving(to.size());
            weft::copy(from, leaving);
            move(std::as_const(leaving).data(), arriving.data());
            weft::copy(arriving, to);
        }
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
    struct slice {
        std::size_t first = 0, count = 0;
    };

    /// All but this rank's own slice.
    template <class T>
    void exchange(const T* from, T* to, std::size_t width) const {
        if (ranks_.is_alone()) return;
        const std::size_t bytes = width * sizeof(T);
        std::vector<parcel<const std::byte>> sent(ranks_.size());
        std::vector<parcel<std::byte>> received(ranks_.size());
        std::size_t total = 0;
        for (std::size_t r = 0; r < ranks_.size(); ++r) {
            if (r == ranks_.rank()) continue;
            sent[r] = {reinterpret_cast<const std::byte*>(from) + sent_[r].first * bytes,
                       sent_[r].count * bytes};
            received[r] = {reinterpret_cast<std::byte*>(to) + received_[r].first * bytes,
                           received_[r].count * bytes};
            total += sent[r].size + received[r].size;
        }
        ranks_.native().prepare(total);
        ranks_.agree().exchange(sent, received);
    }

    communicator ranks_;
    std::vector<slice> sent_, received_;
};

} // namespace weft::detail::distribution
