R"glsl(
// The pass of a reduction by key: a compaction of the keys that start a run, and a segmented scan
// of the values. Each start writes its own key, and the value of the run before.

void finish(summary total) {
    if (total[0] <= call.room) write_value(position(total[0] - 1u, 0u), open_of(total));
    give_count(total[0]);
}

summary summarise() {
    stage_runs();

    // Each value gives way to the fold of the thread's values before it, back to the last start.
    value open = unstage(blocked(0u));
    UNROLLED(k, ITEMS) if (k > 0u && has_blocked(k)) {
        const value x = unstage(blocked(k));
        stage(blocked(k), open);
        open = is_set(blocked_starts, k) ? x : combine(open, x);
    }
    return scan_group(summary_of(bitCount(blocked_starts), open), blocked_threads(), threads_before);
}

void emit(summary before, bool has_before) {
    if (THREAD > 0u && has_blocked(0u)) before = fold(before, threads_before);

    // Only the run that the thread's first start ends has values in earlier threads.
    if (blocked_starts != 0u) {
        const uint k = findLSB(blocked_starts);
        stage(blocked(k), k > 0u ? combine(open_of(before), unstage(blocked(k))) : open_of(before));
    }
    sync_subgroup();

    uint runs = subgroupShuffle(before[0], 0u);
    UNROLLED(k, ITEMS) {
        const bool starts = is_set(striped_starts, k);
        const lanes row = lanes_where(starts);
        const uint run = runs + count_lower_lanes(row);
        if (starts) write_key(position(run, 0u), keys[k]);
        if (starts && (k > 0u || run > 0u)) write_value(position(run - 1u, 0u), unstage(striped(k)));
        runs += count_lanes(row);
    }
}
)glsl"
