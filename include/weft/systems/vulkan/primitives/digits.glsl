R"glsl(
// What the two kernels of a radix pass share. The table has a row for each digit and a column for
// each tile, so that a scan of its counts gives each tile's place for each digit.

layout(push_constant) uniform parameters {
    uvec2 table;
    uvec2 table_size; // Where a COUNTED sort leaves the count for that scan.
    uint n;
    uint tiles;
    uint shift;
    uint first_group;
    TRACED_ARGUMENTS;
} call;

const uint DIGIT_BITS = 8u, DIGITS = 1u << DIGIT_BITS, LAST_DIGIT = DIGITS - 1u;

#define key uint[KEY_WORDS]

key read_key(position i);
uint digit_of(key x);

summary fold(summary a, summary b) { return summary(a[0] + b[0]); }

uint columns; // Of the table.

uvec2 table_entry(uint digit, uint tile) { return at(call.table, digit * columns + tile, 4u); }

// Returns whether this group has a tile.
bool find_tile(out uint tile) {
    const uint n = size();
    tile = tile_of(call.first_group + gl_WorkGroupID.x, n, call.n);
    columns = COUNTED != 0 ? tiles_in(n) : call.tiles;
    if (is_at_the_end(tile, n) && call.table_size != uvec2(0u)) store64(call.table_size, uvec2(DIGITS * columns, 0u));
    take_tile(tile, n);
    return !is_past_the_end(tile, n);
}
)glsl"
