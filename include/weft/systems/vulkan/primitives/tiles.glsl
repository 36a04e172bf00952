R"glsl(
// Which tile of `n` elements a group takes, on a grid that follows the `bound`.
//
// The tile that a count cuts short could be any. So where whole tiles have a pipeline of their own,
// the one group of the other pipeline moves to that tile.

uint tile_of(uint group, uint n, uint bound) {
    return COUNTED != 0 && !WHOLE && (bound | 1u) >= uint(WHOLE_TILES_FROM) ? n / TILE : group;
}

uint tiles_in(uint n) { return n / TILE + uint(n % TILE != 0u); }
bool is_past_the_end(uint tile, uint n) { return COUNTED != 0 && tile >= (WHOLE ? n / TILE : tiles_in(n)); }

// It holds for one thread of the grid, even if there are no elements.
bool is_at_the_end(uint tile, uint n) { return COUNTED != 0 && !WHOLE && tile == n / TILE && THREAD == 0u; }
)glsl"
