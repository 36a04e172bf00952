R"glsl(
// The pass of a scan, which is exclusive if it is SEEDED.

void write(position i, summary x);

STAGING(summary, SUMMARY_WORDS, stage, unstage)

summary threads_before;

summary summarise() {
    summary loaded[ITEMS];
    UNROLLED(k, ITEMS) if (has_striped(k)) loaded[k] = element(striped_position(k));
    UNROLLED(k, ITEMS) stage(striped(k), loaded[k]);
    sync_subgroup();

    summary total = unstage(blocked(0u));
    UNROLLED(k, ITEMS) if (k > 0u && has_blocked(k)) total = fold(total, unstage(blocked(k)));
    return scan_group(total, blocked_threads(), threads_before);
}

void emit(summary before, bool has_before) {
    summary carry = has_before ? before : threads_before;
    if (has_before && THREAD > 0u && has_blocked(0u)) carry = fold(before, threads_before);

    UNROLLED(k, ITEMS) if (has_blocked(k)) {
        const summary x = unstage(blocked(k));
        const summary next = k > 0u || has_before || THREAD > 0u ? fold(carry, x) : x;
        stage(blocked(k), SEEDED != 0 ? carry : next);
        carry = next;
    }
    sync_subgroup();

    UNROLLED(k, ITEMS) if (has_striped(k)) write(striped_position(k), unstage(striped(k)));
}
)glsl"
