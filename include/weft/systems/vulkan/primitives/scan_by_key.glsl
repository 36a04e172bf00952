R"glsl(
// The pass of a scan that starts afresh at each run of keys.

value initial(); // Of each run, if the scan is EXCLUSIVE.

summary summarise() {
    stage_runs();
    value open = unstage(blocked(0u));
    UNROLLED(k, ITEMS) if (k > 0u && has_blocked(k)) {
        const value x = unstage(blocked(k));
        open = is_start(k) ? x : combine(open, x);
    }
    return scan_group(summary_of(bitCount(starts), open), blocked_threads(), threads_before);
}

void emit(summary before, bool has_before) {
    if (THREAD > 0u && has_blocked(0u)) before = fold(before, threads_before);
    value carry = open_of(before);
#if EXCLUSIVE
    if (has_blocked(0u) && !is_start(0u)) carry = combine(initial(), carry);
#endif
    UNROLLED(k, ITEMS) if (has_blocked(k)) {
        const value x = unstage(blocked(k));
#if EXCLUSIVE
        if (is_start(k)) carry = initial();
        stage(blocked(k), carry);
        carry = combine(carry, x);
#else
        carry = is_start(k) ? x : combine(carry, x);
        stage(blocked(k), carry);
#endif
    }
    sync_subgroup();

    UNROLLED(k, ITEMS) if (has_striped(k)) write_value(striped_position(k), unstage(striped(k)));
}
)glsl"
