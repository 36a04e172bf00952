// Hashes, and an open hash table that many threads fill at once.
#pragma once

#include <weft/algorithms/detail/key_order.hpp>
#include <weft/lanes.hpp>
#include <weft/lanes/group/shared_array.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace weft::detail {

/// A bijection of 32-bit words in which each bit of `x` reaches each bit of the result.
template <class U>
WEFT_HD inline U mix_bits(U x) {
    x = (x ^ x >> 16) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca6bu;
    return x ^ x >> 16;
}

/// Hashes a number or a tuple into the high bits of a word. Keys that tie in a `key_order` have one
/// hash. For a single word it is Fibonacci hashing, under which consecutive keys do not collide.
template <std::size_t k = 0, class Key>
WEFT_HD inline auto hash_key(const Key& key) {
    using type = plain_t<Key>;
    if constexpr (is_tuple<Key>) {
        if constexpr (k + 1 == std::tuple_size_v<Key>)
            return hash_key(std::get<k>(key));
        else
            return hash_key(std::get<k>(key)) + mix_bits(hash_key<k + 1>(key));
    } else if constexpr (std::floating_point<type>) {
        using word = std::conditional_t<sizeof(type) == 4, std::uint32_t, std::uint64_t>;
        const auto bits = weft::bit_cast<word>(key);
        return hash_key(weft::select(weft::isnan(key) || key == type{0}, word{0}, bits));
    } else if constexpr (sizeof(type) == 8) {
        return hash_key(cast<std::uint32_t>(key) + mix_bits(cast<std::uint32_t>(key >> 32)));
    } else {
        return cast<std::uint32_t>(key) * 0x9e3779b1u;
    }
}

/// Whether two keys are one to a table.
template <class Key>
WEFT_HD inline auto ties(const Key& a, const Key& b) {
    const key_order<ascending_t> less;
    return !(less(a, b) || less(b, a));
}

/// The order in which a key tries the slots of a table, by double hashing.
class probing {
public:
    /// `slots` is a power of two from 2 to 2^32.
    explicit probing(std::size_t slots)
        : mask_(static_cast<std::uint32_t>(slots - 1)),
          shift_(static_cast<std::uint32_t>(std::countl_zero(mask_))) {}

    template <class U>
    WEFT_HD U first(const U& hash) const {
        return hash >> shift_;
    }

    template <class U>
    WEFT_HD U next(const U& slot, const U& hash) const {
        return (slot + (hash * 0x85ebca6bu >> shift_ | 1u)) & mask_;
    }

private:
    std::uint32_t mask_, shift_;
};

/// Enters the key at position `at` of some sequence into a table, and returns its slot.
///
/// The *owner* of a slot is the complement of the first position of its key, or 0 if it is free. So
/// one word claims a slot whatever the keys are, and the owners do not depend on who came first.
/// `has_key(position)` says whether the key there is this one, and `claimed(slot)` is called
/// once for each key. A long search ends once `gives_up()`, as it must in a full table.
template <class Owners, class U, class HasKey, class Claimed, class GivesUp>
WEFT_HD inline U enter_key(const Owners& owners, const probing& probes, const U& hash, const U& at,
                           const HasKey& has_key, const Claimed& claimed, const GivesUp& gives_up) {
    U slot = probes.first(hash), tries = 0u;
    const auto goes_on = [&] {
        lane<bool, U> is_found = true;
        U owner = weft::atomic_load(owners, slot);
        weft::if_(owner == 0u,
                  [&] { owner = weft::atomic_compare_exchange(owners, slot, 0u, ~at); });
        weft::if_(
            owner == 0u, [&] { claimed(slot); },
            [&] {
                is_found = has_key(U(~owner));
                weft::if_(is_found && at < ~owner, [&] { weft::atomic_max(owners, slot, ~at); });
            });
        tries += 1u;
        return !is_found && (tries < 6u || !gives_up());
    };
    weft::while_(goes_on, [&] { slot = probes.next(slot, hash); });
    return slot;
}

} // namespace weft::detail
