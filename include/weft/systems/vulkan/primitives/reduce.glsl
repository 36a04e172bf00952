R"glsl(
// Folds each tile of the input, or of the results of the level before. A level starts with a word
// for how many results it has, which only a COUNTED input needs.

layout(push_constant) uniform parameters {
    uvec2 partials;
    uvec2 results;
    uint n;
    uint is_last;
    uint first_result;
    uint first_group;
    TRACED_ARGUMENTS;
} call;

summary element(position i);
summary seed();
void write_result(position i, summary x);

uvec2 entry(uvec2 level, position i) { return at(at(level, 1u, 4u), i, 4u * SUMMARY_WORDS); }

void store_words(uvec2 address, summary x) {
    EACH_WORD(SUMMARY_WORDS, store32(at(address, w, 4u), x[w]))
}

summary partial(position i) {
    summary x;
    EACH_WORD(SUMMARY_WORDS, x[w] = load32(at(entry(call.partials, i), w, 4u)))
    return x;
}

#if ANY_ORDER
#define OWN_FIRST THREAD
#define STRIDE THREADS
#define BUSY_THREADS min(count, uint(THREADS))
#else
#define OWN_FIRST blocked(0u)
#define STRIDE 1u
#define BUSY_THREADS blocked_threads()
#endif

bool has_item(uint k) { return WITHIN(k * STRIDE, int(count - OWN_FIRST)); }

void run() {
    const uint n = COUNTED != 0 && call.partials != uvec2(0u) ? min(load32(call.partials), call.n) : size();
    const uint tile = tile_of(call.first_group + gl_WorkGroupID.x, n, call.n);
    if (is_at_the_end(tile, n)) {
        if (call.is_last == 0u && (n > 0u || call.first_result == 0u))
            store32(call.results, call.first_result + tiles_in(n));
        if (call.is_last != 0u && n == 0u) write_result(position(0u), seed());
    }
    if (is_past_the_end(tile, n)) return;
    take_tile(tile, n);

    summary own[ITEMS];
    if (call.partials == uvec2(0u)) {
        UNROLLED(k, ITEMS) if (has_item(k)) own[k] = element(position(first + OWN_FIRST, k * STRIDE));
    } else {
        UNROLLED(k, ITEMS) if (has_item(k)) own[k] = partial(position(first + OWN_FIRST, k * STRIDE));
    }

    summary total = own[0];
    UNROLLED(k, ITEMS) if (k > 0u && has_item(k)) total = fold(total, own[k]);
    total = fold_group(total, BUSY_THREADS);

    if (THREAD != 0u) return;
    if (call.is_last != 0u) write_result(position(0u), fold(seed(), total));
    else store_words(entry(call.results, position(call.first_result + tile, 0u)), total);
}
)glsl"
