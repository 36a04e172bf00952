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

summary threads_before;

summary summarise() {
    load_keys();
    find_starts();
    place_runs();
    pack_keys();
    const uint last = starts != 0u ? first + blocked(findMSB(starts)) : 0u;
    return scan_group(summary(uint(bitCount(starts)), last), THREADS, threads_before);
}

void emit(summary before, bool has_before) {
    if (THREAD > 0u) before = fold(before, threads_before);
    const uint runs_before = subgroupShuffle(before[0], 0u);
    write_keys(runs_before);
    sync_subgroup();

    // Each start gives the room of its key to the length of the run before.
    uint place = first_run, last = before[1];
    for (uint rest = starts; rest != 0u; rest &= rest - 1u) {
        const uint next = first + blocked(findLSB(rest));
        staged[0][place++] = next - last;
        last = next;
    }
    sync_subgroup();
    for (uint k = LANE; k < runs; k += SUBGROUP)
        if (runs_before + k > 0u)
            write_length(position(runs_before + k - 1u, 0u), uint[1](staged[0][STRETCH + k]));
}
)glsl"
