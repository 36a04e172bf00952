// The rows of a sort, as its kernels read and move them.
#pragma once

#include <weft/core/config.hpp>
#include <weft/systems/common/key_rank.hpp>
#include <weft/systems/common/rows.hpp>
#include <weft/systems/common/sample_sort/tile.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail::sample_sort {

/// A column moves in *units*: the widest unsigned integers that its alignment allows.
template <class T>
using unit_of = std::remove_extent_t<decltype(opaque_of<T>::words)>;

template <class T>
inline constexpr unsigned units_in = sizeof(T) / sizeof(unit_of<T>);

/// The shape knows what the values are. So vulkan, whose shapes are not types, needs the kernels
/// only once for each type of key.
template <class Key>
struct columns {
    rank_of<Key>* keys; ///< As bits, since a shader that moves a subnormal number may flush it.
    void* values;

    template <class Value>
    columns(rows<Key, Value> typed)
        : keys(reinterpret_cast<rank_of<Key>*>(typed.keys)), values(typed.values) {}
};

/// Calls `f(from, to, units, unit)` for the keys, and for each unit of the values.
template <class Tile, class Key, class F, class U = typename Tile::number>
WEFT_HD inline void for_each_unit(const Tile& tile, columns<Key> from, columns<Key> to,
                                  const F& f) {
    U unit = 0u;
    f(static_cast<const rank_of<Key>*>(from.keys), to.keys, 1, unit);
    tile.shape.with_values([&]<class T>(T, unsigned units) {
        const auto next = [&] {
            f(static_cast<const T*>(from.values), static_cast<T*>(to.values), units, unit);
            ++unit;
        };
        if (units == 1)
            next();
        else
            weft::while_([&] { return unit < units; }, next);
    });
}

/// Reads `n` rows from `first` on, and has `reorder(items)` trade them among the threads. Then item
/// `k` goes to `target(k)` plus its place in the tile.
template <class Tile, class Key, class Reorder, class Target, class U = typename Tile::number>
WEFT_HD inline void move_rows(const Tile& tile, columns<Key> from, columns<Key> to, const U& first,
                              const U& n, const Reorder& reorder, const Target& target) {
    for_each_unit(tile, from, to,
                  [&]<class T>(const T* source, T* out, unsigned units, const U& unit) {
                      auto items = tile.read_rows(source, first, n, units, unit);
                      reorder(items);
                      tile.each_row(n, [&](unsigned k) {
                          target(k, [&](const U& row, unsigned ahead) {
                              tile.write(out, row * units + unit, items[k], ahead * units);
                          });
                      });
                  });
}

/// The target of rows that stay in their tile.
template <class Tile, class U = typename Tile::number>
WEFT_HD inline auto in_tile_at(const Tile& tile, const U& first) {
    return [&tile, start = U(first + tile.own)](unsigned k, const auto& write) {
        write(start, tile.ahead(k));
    };
}

} // namespace weft::detail::sample_sort
