// The processes that share some arrays.
#pragma once

#include <weft/core/environment.hpp>
#include <weft/distributed/detail/channel.hpp>
#include <weft/distributed/detail/failure.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

namespace weft::distributed {

/// A *collective* call is one that all ranks make, in the same order. Copies of a communicator
/// share its messages, and one thread at a time may use them.
class communicator {
public:
    /// This process alone, which needs no MPI.
    communicator() = default;

    /// The ranks of an `MPI_Comm`, with <weft/distributed.hpp>. The first for each is collective,
    /// and makes a duplicate, so your own messages never meet its.
    template <class Handle>
        requires requires(Handle given) { detail::distribution::binding<Handle>::open(given); }
    communicator(Handle given) : channel_(detail::distribution::binding<Handle>::open(given)) {}

    std::size_t rank() const { return channel_ ? channel_->rank : 0; }
    std::size_t size() const { return channel_ ? channel_->size : 1; }
    bool is_alone() const { return size() == 1; }

    /// Its number among the ranks that share this machine.
    std::size_t rank_on_machine() const { return channel_ ? channel_->rank_on_machine : 0; }

    /// The bytes of data that this rank has sent to others so far.
    std::uint64_t bytes_sent() const { return channel_ ? channel_->bytes_sent : 0; }

    /// Returns `work()`, which may make collective calls. If it throws on any rank, all throw the
    /// error of the first such rank, from their next collective call or from this one. Of two or
    /// more ranks, that is one of weft's types with the same message.
    template <class Work>
    std::invoke_result_t<Work&> together(Work&& work) const {
        if (is_alone()) return work();
        try {
            if constexpr (std::is_void_v<std::invoke_result_t<Work&>>) {
                work();
                agree();
            } else {
                std::invoke_result_t<Work&> result = work();
                agree();
                return result;
            }
        } catch (...) {
            if (knows_of_exception()) throw;
            detail::distribution::failure own(rank());
            spread(channel_->least(rank()), own, std::current_exception());
        }
    }

    /// For one call of the channel, and only if the communicator is not alone. A rank that has
    /// failed is waiting for just this, so it throws that rank's error.
    detail::distribution::channel& agree() const {
        if (const std::uint64_t first = channel_->least(size()); first < size()) {
            detail::distribution::failure theirs;
            spread(first, theirs, nullptr);
        }
        return *channel_;
    }

    /// In a handler: whether the other ranks are throwing that exception too.
    bool knows_of_exception() const {
        return detail::distribution::is_known_to(channel_.get(), std::current_exception());
    }

    /// For the calls of the channel that are not collective.
    detail::distribution::channel& native() const { return *channel_; }

private:
    [[noreturn]] void spread(std::size_t from, detail::distribution::failure& cause,
                             std::exception_ptr replaced) const {
        channel_->broadcast(from, cause.bytes());
        cause.raise({channel_.get(), std::move(replaced)});
    }

    std::shared_ptr<detail::distribution::channel> channel_;
};

/// Makes the ranks of one machine take its GPUs in turn, as the default contexts of cuda and
/// vulkan. Call it before those are used. `WEFT_DEVICE` still decides, if it is set.
inline void take_own_gpu(const communicator& ranks) {
    if (!ranks.is_alone()) detail::gpu_turn = static_cast<int>(ranks.rank_on_machine());
}

} // namespace weft::distributed
