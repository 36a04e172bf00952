R"glsl(
// Moves each tile's rows to their places for one digit. The tile is sorted in shared memory first,
// so that neighbouring threads write to neighbouring places.

void write_key(position i, key x);

#if VALUE_WORDS > 0
#define value uint[VALUE_WORDS]
value read_value(position i);
void write_value(position i, value x);
#endif

// The counters are done with before the first row is staged.
shared uint room[max(TILE, SUBGROUPS * DIGITS)];
#define COUNTER(subgroup, digit) room[(subgroup) * DIGITS + (digit)]

// A thread's rows of the sorted tile.
uint sorted(uint k) { return k * THREADS + THREAD; }
bool has_sorted(uint k) { return WHOLE || WITHIN(k * THREADS, int(count - THREAD)); }

// Trades word `w` of a thread's items for that of its sorted rows. Words go one at a time, so that
// wide rows get as large a tile as narrow ones.
#define SORT_WORD(items, places) {                    \
    barrier();                                        \
    UNROLLED(k, ITEMS) room[places[k]] = items[k][w]; \
    barrier();                                        \
    UNROLLED(k, ITEMS) items[k][w] = room[sorted(k)]; \
}

shared uint offsets[DIGITS]; // From a place in the sorted tile to the place in the output.

// The lanes that have this lane's digit.
lanes peers_in(uint digit) {
    lanes peers = ALL_LANES;
    UNROLLED(bit, DIGIT_BITS) {
        const bool set = (digit & 1u << bit) != 0u;
        peers &= lanes_where(set) ^ lanes(set ? 0u : ~0u);
    }
    return peers;
}

// How many rows of the subgroup had this digit before this lane's.
uint rank_in_subgroup(uint digit) {
    const lanes peers = peers_in(digit);
    const uint earlier = COUNTER(gl_SubgroupID, digit), lower = count_lower_lanes(peers);
    sync_subgroup();
    // All peers store the same count, which is cheaper than choosing one of them.
    atomicStore(COUNTER(gl_SubgroupID, digit), earlier + count_lanes(peers), gl_ScopeSubgroup, 0, 0);
    sync_subgroup();
    return earlier + lower;
}

// Turns each subgroup's count of each digit into the place of its first such row.
void place_digits(uint tile) {
    const uint SHARE = (DIGITS + THREADS - 1u) / THREADS;
    uint total = 0u;
    for (uint digit = THREAD * SHARE; digit < min(THREAD * SHARE + SHARE, DIGITS); ++digit)
        UNROLLED(s, SUBGROUPS) total += COUNTER(s, digit);

    summary before;
    scan_group(summary(total), THREADS, before);
    uint place = THREAD > 0u ? before[0] : 0u;
    for (uint digit = THREAD * SHARE; digit < min(THREAD * SHARE + SHARE, DIGITS); ++digit) {
        offsets[digit] = call.tiles > 1u ? offsets[digit] - place : 0u;
        UNROLLED(s, SUBGROUPS) {
            const uint rows = COUNTER(s, digit);
            COUNTER(s, digit) = place;
            place += rows;
        }
    }
}

void run() {
    uint tile;
    if (!find_tile(tile)) return;

    // Rank. Rows past the end take the last digit, which leaves them behind all others.
    key keys[ITEMS];
    uint places[ITEMS];
    UNROLLED(k, ITEMS) if (has_striped(k)) keys[k] = read_key(striped_position(k));
    if (call.tiles > 1u)
        for (uint digit = THREAD; digit < DIGITS; digit += THREADS)
            offsets[digit] = load32(table_entry(digit, tile));
    UNROLLED(k, DIGITS / SUBGROUP) COUNTER(gl_SubgroupID, k * SUBGROUP + LANE) = 0u;
    sync_subgroup();
    UNROLLED(k, ITEMS) {
        const uint digit = has_striped(k) ? digit_of(keys[k]) : LAST_DIGIT;
        places[k] = digit << 16 | rank_in_subgroup(digit);
    }
#if VALUE_WORDS > 0
    value values[ITEMS]; // They arrive while the places are found.
    UNROLLED(k, ITEMS) if (has_striped(k)) values[k] = read_value(striped_position(k));
#endif
    barrier();
    place_digits(tile);
    barrier();
    UNROLLED(k, ITEMS) places[k] = (places[k] & 0xffffu) + COUNTER(gl_SubgroupID, places[k] >> 16);

    EACH_WORD(KEY_WORDS, SORT_WORD(keys, places))
    uint targets[ITEMS];
    UNROLLED(k, ITEMS) {
        targets[k] = offsets[digit_of(keys[k])] + sorted(k);
        if (has_sorted(k)) write_key(position(targets[k], 0u), keys[k]);
    }

#if VALUE_WORDS > 0
    EACH_WORD(VALUE_WORDS, SORT_WORD(values, places))
    UNROLLED(k, ITEMS) if (has_sorted(k)) write_value(position(targets[k], 0u), values[k]);
#endif
}
)glsl"
