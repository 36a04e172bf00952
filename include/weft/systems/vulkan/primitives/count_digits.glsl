R"glsl(
// Counts the digits of each tile.

shared uint counts[DIGITS];

void run() {
    uint tile;
    if (!find_tile(tile)) return;

    key keys[ITEMS];
    UNROLLED(k, ITEMS) if (has_striped(k)) keys[k] = read_key(striped_position(k));
    for (uint digit = THREAD; digit < DIGITS; digit += THREADS) counts[digit] = 0u;
    barrier();
    UNROLLED(k, ITEMS) if (has_striped(k)) atomicAdd(counts[digit_of(keys[k])], 1u);
    barrier();
    for (uint digit = THREAD; digit < DIGITS; digit += THREADS)
        store32(table_entry(digit, tile), counts[digit]);
}
)glsl"
