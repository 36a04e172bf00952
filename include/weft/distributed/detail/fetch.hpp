// Reads any elements of an array that the ranks share.
#pragma once

#include <weft/algorithms/binary_search.hpp>
#include <weft/algorithms/gather.hpp>
#include <weft/algorithms/unique.hpp>
#include <weft/distributed/detail/splitters.hpp>
#include <weft/distributed/detail/transfer.hpp>
#include <weft/lanes.hpp>
#include <weft/parallel.hpp>

#include <cstddef>

namespace weft::detail::distribution {

/// Turns a position within a rank's stretch into one in the whole array, or back.
template <class Index, bool Back = false>
struct shifted {
    using is_lanewise = void;
    Index first;

    template <class U>
    WEFT_HD U operator()(const U& position) const {
        if constexpr (Back)
            return cast<Index>(position - first);
        else
            return cast<Index>(position + first);
    }
};

/// Returns the distinct positions in ascending order, and replaces each by its place among those.
template <class System, class Index>
allocation<System, Index> renumber(pointer<System, Index> all) {
    allocation<System, Index> distinct(all);
    parallel<System>::sort(distinct);
    distinct.resize(weft::unique<System>(distinct.begin(), distinct.size(), distinct.begin()));
    weft::lower_bound<System>(distinct.begin(), distinct.size(), all.begin(), all.size(),
                              all.begin());
    return distinct;
}

/// Sends each of some ascending positions to the rank that has it.
template <class System, class Index>
transfer to_owners(const share& of, const allocation<System, Index>& ascending_positions) {
    const allocation<System, std::size_t> firsts(of.firsts());
    return {of.ranks(),
            bounds_of<System, false>(ascending_positions.begin(), ascending_positions.size(),
                                     firsts.begin(), firsts.size())};
}

/// Replaces each position by the element there. A rank asks for each only once, so one that all
/// elements name burdens its owner little.
template <class System, class Index>
void fetch(const share& of, pointer<System, Index> own, pointer<System, Index> wanted) {
    const allocation<System, Index> distinct = renumber(wanted);
    const transfer asking = to_owners(of, distinct);
    allocation<System, Index> asked = asking.send<System>(distinct);
    weft::gather<System>(
        transform_iterator(asked.begin(), shifted<Index, true>{static_cast<Index>(of.first())}),
        asked.size(), own.begin(), asked.begin());
    const allocation<System, Index> answers = asking.reversed().template send<System>(asked);
    weft::gather<System>(wanted.begin(), wanted.size(), answers.begin(), wanted.begin());
}

} // namespace weft::detail::distribution
