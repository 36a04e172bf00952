R"glsl(
// Where runs of equal keys start. A thread looks at consecutive keys, which pass through shared memory.

#define key uint[KEY_WORDS]

key read_key(position i);
void write_key(position i, key x);
bool same(key a, key b);

key key_before(uint i) { return read_key(position(max(i, 1u) - 1u, 0u)); }
bool starts_at(position i) { return i.x == 0u || !same(key_before(i.x), read_key(i)); }

STAGING(key, KEY_WORDS, stage_key, unstage_key)

key keys[ITEMS], earlier_key;
uint starts; // Bit k says whether the thread's blocked item k starts a run.

bool is_start(uint k) { return (starts & 1u << k) != 0u; }

void load_keys() {
    earlier_key = key_before(first + min(STRETCH, count));
    UNROLLED(k, ITEMS) if (has_striped(k)) keys[k] = read_key(striped_position(k));
}

// Leaves the `keys` blocked, and the shared memory free.
void find_starts() {
    UNROLLED(k, ITEMS) stage_key(striped(k), keys[k]);
    sync_subgroup();
    if (LANE > 0u) earlier_key = unstage_key(blocked(0u) - 1u);
    starts = first == 0u && THREAD == 0u ? 1u : 0u;
    UNROLLED(k, ITEMS) {
        keys[k] = unstage_key(blocked(k));
        const bool differs = !same(earlier_key, keys[k]);
        if (differs && has_blocked(k)) starts |= 1u << k;
        earlier_key = keys[k];
    }
    sync_subgroup();
}

// A subgroup packs what it has of each of its `runs` at the start of its stretch.
uint runs, first_run; // The second is where the thread's own go.

void place_runs() {
    uint through = bitCount(starts);
    [[unroll]] for (uint step = 1u; step < SUBGROUP; step *= 2u) {
        const uint earlier = subgroupShuffle(through, (LANE - step) & (SUBGROUP - 1u));
        if (LANE >= step) through += earlier;
    }
    runs = subgroupShuffle(through, SUBGROUP - 1u);
    first_run = STRETCH + through - bitCount(starts);
}

void pack_keys() {
    uint place = first_run;
    UNROLLED(k, ITEMS) if (is_start(k)) stage_key(place++, keys[k]);
}

void write_keys(uint runs_before) {
    sync_subgroup();
    for (uint k = LANE; k < runs; k += SUBGROUP)
        write_key(position(runs_before + k, 0u), unstage_key(STRETCH + k));
}
)glsl"
