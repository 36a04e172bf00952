R"glsl(
// What the tiles of a look-back tell each other, and what a pass supplies to it.

layout(push_constant) uniform parameters {
    uvec2 ticket;
    uvec2 statuses;
    uvec2 saved; // The statuses of a pass that only summarised, or 0.
    uvec2 count;
    uint n;
    uint only_summarise;
    uint first_group;
    uint room;   // For the results of a pass that COUNTS_RESULTS in the first word of its summary.
    TRACED_ARGUMENTS;
} call;

void give_count(uint results) { store64(call.count, uvec2(results, 0u)); }

// The whole group calls `summarise` and `emit`.
summary summarise();
void emit(summary before, bool has_before);
summary element(position i); // The summary of one element.
summary seed();              // What precedes the input, if it is SEEDED.
void finish(summary total);  // If it COUNTS_RESULTS.
void order_accesses();       // A fence, if it is GUARDED.

// A tile's status is several words, each with the tile's state in its low 2 bits. Words that agree
// on the state are one whole summary, so relaxed atomics suffice. Word w holds the low 30 bits of
// word w of the summary. The 2 bits that are left over of each are packed into further words, 15
// pairs to a word.
const uint PENDING = 0u, HAS_SUMMARY = 1u, HAS_PREFIX = 2u;
const uint STATUS_WORDS = SUMMARY_WORDS + (SUMMARY_WORDS + 14u) / 15u;

#define STATUS_WORD(statuses, tile, w) uint_cell(at(at(statuses, tile, uint(STATUS_BYTES)), w, 4u)).held

void publish(uint tile, uint state, summary x) {
#if STALL_ONE_IN > 0
    if (tile % STALL_ONE_IN == 0u && call.only_summarise == 0u && (GUARDED == 0 || state == HAS_SUMMARY)) return;
#endif
    uint words[STATUS_WORDS];
    EACH_WORD(STATUS_WORDS, words[w] = state)
    EACH_WORD(SUMMARY_WORDS, words[w] |= x[w] << 2)
    EACH_WORD(SUMMARY_WORDS, words[SUMMARY_WORDS + w / 15u] |= x[w] >> 30 << 2u + w % 15u * 2u)
    EACH_WORD(STATUS_WORDS, atomicStore(STATUS_WORD(call.statuses, tile, w), words[w], RELAXED))
}

uint peek(uvec2 statuses, uint tile, out summary x) {
    uint words[STATUS_WORDS], state = HAS_SUMMARY | HAS_PREFIX;
    EACH_WORD(STATUS_WORDS, words[w] = atomicLoad(STATUS_WORD(statuses, tile, w), RELAXED))
    EACH_WORD(STATUS_WORDS, state &= words[w])
    EACH_WORD(SUMMARY_WORDS, x[w] = words[w] >> 2 | words[SUMMARY_WORDS + w / 15u] >> 2u + w % 15u * 2u << 30)
    return state;
}
)glsl"
