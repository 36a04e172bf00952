R"glsl(
// The pass of run-length encoding. A run's length is the distance to the next start, so a summary is
// how many runs start in a stretch, and where the last one does. Joining those commutes.

void write_length(position i, uint[1] x);

summary seed() { return summary(0u, 0u); }
summary fold(summary a, summary b) { return summary(a[0] + b[0], max(a[1], b[1])); }
summary element(position i) { return starts_at(i) ? summary(1u, i.x) : seed(); }

void finish(summary total) {
    if (total[0] <= call.room) write_length(position(total[0] - 1u, 0u), uint[1](size() - total[1]));
    give_count(total[0]);
}

uint starts, runs; // Of the thread, as bits; and of the subgroup, as a count.
summary threads_before;

summary summarise() {
    key keys[ITEMS];
    starts = read_starts(keys);
    runs = 0u;
    UNROLLED(k, ITEMS) stage_if(is_set(starts, k), runs, keys[k]);
    const uint last = starts != 0u ? first + striped(findMSB(starts)) : 0u;
    return scan_group(summary(uint(bitCount(starts)), last), THREADS, threads_before);
}

void emit(summary before, bool has_before) {
    before = from_lane(THREAD > 0u ? fold(before, threads_before) : before, 0u);
    for (uint k = LANE; k < runs; k += SUBGROUP)
        write_key(position(before[0] + k, 0u), unstage(STRETCH + k));
    sync_subgroup();

    // The places of the starts take the room of their keys.
    uint place = 0u;
    UNROLLED(k, ITEMS) {
        key index;
        index[0] = first + striped(k);
        stage_if(is_set(starts, k), place, index);
    }
    sync_subgroup();
    for (uint k = LANE; k < runs; k += SUBGROUP) {
        const uint earlier = k > 0u ? staged[0][STRETCH + k - 1u] : before[1];
        if (before[0] + k > 0u)
            write_length(position(before[0] + k - 1u, 0u), uint[1](staged[0][STRETCH + k] - earlier));
    }
}
)glsl"
