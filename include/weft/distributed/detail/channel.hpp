// What the distributed calls ask of MPI. Only mpi.hpp names it, so linkage builds without it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace weft::detail::distribution {

/// Bytes for one rank, or room for those of one.
template <class Byte>
struct parcel {
    std::size_t rank = 0;
    Byte* data = nullptr;
    std::size_t size = 0;
};

/// All ranks make each call together, and none of the calls throws.
class channel {
public:
    std::size_t rank = 0, size = 1, rank_on_machine = 0;
    std::uint64_t bytes_sent = 0;

    channel() = default;
    channel(const channel&) = delete;
    channel& operator=(const channel&) = delete;
    virtual ~channel() = default;

    /// Whether `exchange` takes the addresses of that GPU system.
    virtual bool reaches(std::string_view system) const = 0;

    /// The least of the ranks' numbers.
    virtual std::uint64_t least(std::uint64_t number) = 0;
    /// Replaces each number by its sum over the ranks.
    virtual void add_up(std::span<std::uint64_t> numbers) = 0;
    virtual void broadcast(std::size_t from, std::span<std::byte> bytes) = 0;
    /// Each rank gives a few bytes, and the same number of them.
    virtual void all_gather(std::span<const std::byte> own, std::byte* all) = 0;
    /// Rank `r` gets `sent[r]`.
    virtual void all_to_all(const std::uint64_t* sent, std::uint64_t* received) = 0;

    /// Allocates what an `exchange` of so many parcels and bytes needs. This alone may throw.
    virtual void prepare(std::size_t parcels, std::size_t bytes) = 0;
    /// Parcels of any size, to and from other ranks. Those between two ranks match in their order.
    virtual void exchange(std::span<const parcel<const std::byte>> sent,
                          std::span<const parcel<std::byte>> received) = 0;
};

/// Has `open(handle)` for the types from which a `communicator` can be made.
template <class Handle>
struct binding {};

} // namespace weft::detail::distribution
