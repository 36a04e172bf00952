R"glsl(
// The pass of a compaction. A summary is a count, and the tile stays in registers, striped.

#define item uint[ITEM_WORDS]

item read(position i);
bool keep(position i, item x);
void write(position i, item x);
void reject(position i, item x); // If the pass REJECTS, for as many as `reject_room`.
uint reject_room();

summary seed() { return summary(0u); }
summary fold(summary a, summary b) { return summary(a[0] + b[0]); }
summary element(position i) { return summary(uint(keep(i, read(i)))); }
void finish(summary total) { give_count(total[0]); }

item own[ITEMS];
uint kept; // Bit k is item k.
summary threads_before;

summary summarise() {
    UNROLLED(k, ITEMS) if (has_striped(k)) own[k] = read(striped_position(k));
    kept = 0u;
    UNROLLED(k, ITEMS) if (has_striped(k)) kept |= keep(striped_position(k), own[k]) ? 1u << k : 0u;
    return scan_group(summary(uint(bitCount(kept))), THREADS, threads_before);
}

void emit(summary before, bool has_before) {
    uint place = before[0] + subgroupShuffle(THREAD > 0u ? threads_before[0] : 0u, 0u);
    UNROLLED(k, ITEMS) {
        const bool wanted = (kept & 1u << k) != 0u;
        const lanes row = lanes_where(wanted);
        const uint kept_before = place + count_lower_lanes(row);
        if (wanted) write(position(kept_before, 0u), own[k]);
#if REJECTS
        const uint other = first + striped(k) - kept_before;
        if (!wanted && has_striped(k) && other < reject_room()) reject(position(other, 0u), own[k]);
#endif
        place += count_lanes(row);
    }
}
)glsl"
