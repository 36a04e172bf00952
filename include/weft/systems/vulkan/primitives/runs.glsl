R"glsl(
// The pass of a reduction by key: a compaction of the keys that start a run, and a segmented scan
// of the values. Each start writes its own key, and the value of the run before.

void finish(summary total) {
    if (total[0] <= call.room) write_value(position(total[0] - 1u, 0u), open_of(total));
    give_count(total[0]);
}

summary summarise() {
    stage_runs();
    place_runs();

    // Each start packs the fold of the thread's values before it, back to the last start.
    value values[ITEMS];
    UNROLLED(k, ITEMS) values[k] = unstage(blocked(k));
    sync_subgroup();
    uint place = first_run + (starts & 1u);
    value open = values[0];
    UNROLLED(k, ITEMS) if (k > 0u && has_blocked(k)) {
        if (is_start(k)) stage(place++, open);
        open = is_start(k) ? values[k] : combine(open, values[k]);
    }
    return scan_group(summary_of(bitCount(starts), open), blocked_threads(), threads_before);
}

void emit(summary before, bool has_before) {
    if (THREAD > 0u && has_blocked(0u)) before = fold(before, threads_before);

    // Only the run that the thread's first start ends has values in earlier threads.
    if (starts != 0u)
        stage(first_run, is_start(0u) ? open_of(before) : combine(open_of(before), unstage(first_run)));
    sync_subgroup();

    const uint runs_before = subgroupShuffle(before[0], 0u);
    for (uint k = LANE; k < runs; k += SUBGROUP)
        if (runs_before + k > 0u) write_value(position(runs_before + k - 1u, 0u), unstage(STRETCH + k));
    sync_subgroup();
    pack_keys();
    write_keys(runs_before);
}
)glsl"
