R"glsl(
// What the passes that fold the values of runs share. A summary is how many runs start in a
// stretch, and the fold since the last start.

#define value uint[VALUE_WORDS]

STAGING(value, VALUE_WORDS, stage, unstage)

value read_value(position i);
void write_value(position i, value x);
value combine(value a, value b);

summary summary_of(uint started, value open) {
    summary x;
    x[0] = started;
    EACH_WORD(VALUE_WORDS, x[1u + w] = open[w])
    return x;
}

value open_of(summary x) {
    value open;
    EACH_WORD(VALUE_WORDS, open[w] = x[1u + w])
    return open;
}

summary fold(summary a, summary b) {
    return summary_of(a[0] + b[0], b[0] > 0u ? open_of(b) : combine(open_of(a), open_of(b)));
}

// The first element starts a run, so nothing is combined with this.
summary seed() {
    summary x;
    EACH_WORD(SUMMARY_WORDS, x[w] = 0u)
    return x;
}

summary element(position i) { return summary_of(uint(starts_at(i)), read_value(i)); }

summary threads_before;

// Finds the starts, and leaves the values in shared memory.
void stage_runs() {
    load_keys();
    find_starts();
    barrier(); // or the driver loads the values sooner, into registers that the keys' work needs

    value loaded[ITEMS];
    UNROLLED(k, ITEMS) if (has_striped(k)) loaded[k] = read_value(striped_position(k));
    UNROLLED(k, ITEMS) stage(striped(k), loaded[k]);
    sync_subgroup();
}
)glsl"
