R"glsl(
// Decoupled look-back (Merrill and Garland, 2016), with the fallback of Smith, Levien and Owens
// (2025), since Vulkan does not promise that any other group makes progress.
//
// A group summarises its tile and publishes that. It then looks back over the earlier tiles until
// it meets one that has its inclusive prefix, and emits. If an earlier tile stays silent, the group
// computes that tile's summary itself.
//
// In place, the silent tile's owner may meanwhile overwrite it. If the pass is GUARDED, the status
// serves as a sequence lock: the owner publishes its prefix before it writes, and whoever
// recomputes trusts an element only if the tile is still silent after the load.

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

// What a pass supplies. The whole group calls `summarise` and `emit`.
summary summarise();
void emit(summary before, bool has_before);
summary element(position i); // The summary of one element.
summary seed();          // What precedes the input, if it is SEEDED.
void finish(summary total);
void order_accesses();   // A fence, if it is GUARDED.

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

shared bool has_spoken; // The tile that is being recomputed.

// The summary of a whole tile, by the whole group, without disturbing what `summarise` has kept.
// Returns false if the tile's owner has got there first.
bool recompute(uint tile, out summary total) {
    if (call.saved != uvec2(0u)) {
        peek(call.saved, tile, total);
        barrier();
        return true;
    }
    // The bound is ITEMS. If the driver knew, it would unroll this, and every group would pay the registers.
    [[dont_unroll]] for (uint k = 0u; k < min(ITEMS, call.n); ++k) {
        const summary x = element(position(tile * TILE + blocked(k), 0u));
#if GUARDED
        order_accesses();
        summary unused;
        if (peek(call.statuses, tile, unused) != PENDING) {
            has_spoken = true;
            break;
        }
#endif
        total = k == 0u ? x : fold(total, x);
    }
#if GUARDED
    barrier();
    const bool is_spoilt = has_spoken;
    barrier();
    if (is_spoilt) return false;
#endif
    total = fold_group(total, THREADS);
    return true;
}

// How far the first subgroup has looked back: `known` folds the tiles from `end` to its own.
uint end;
summary known;
bool knows_any = false;

void prepend(summary x) {
    known = knows_any ? fold(x, known) : x;
    knows_any = true;
}

// Each lane reads one status. Returns whether the whole past is known, or else gives up on `end - 1`.
bool look_back() {
    summary x = known;
    uint state = PENDING;
    for (uint polls = 0u; end > 0u;) {
        if (state == PENDING && LANE < end) state = peek(call.statuses, end - 1u - LANE, x);
        const uint pending = first_lane(lanes_where(state == PENDING));
        const uint through = first_lane(lanes_where(state == HAS_PREFIX));
        const bool complete = through < pending;
        const uint usable = complete ? through + 1u : pending;
        if (!complete && usable < min(end, uint(SUBGROUP)) && polls++ < PATIENCE) continue;
        if (usable == 0u) return false;

        [[unroll]] for (uint step = 1u; step < SUBGROUP; step *= 2u) {
            const summary further = from_lane(x, LANE + step);
            if (LANE + step < usable) x = fold(further, x);
        }
        prepend(from_lane(x, 0u));
        if (complete) return true;
        end -= usable;
        state = PENDING;
    }
#if SEEDED
    prepend(seed());
#endif
    return true;
}

#if TILE_ORDER == 2
#define GROUP (call.first_group + gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x)
#else
#define GROUP (call.first_group + gl_WorkGroupID.x)
#endif

#if TILE_ORDER == 1
shared uint own_ticket;

uint choose_tile(uint own, uint last_tile) {
    if (THREAD == 0u) own_ticket = last_tile == 0u ? 0u : atomicAdd(uint_cell(call.ticket).held, 1u);
    barrier();
    return own_ticket;
}
#else
uint choose_tile(uint own, uint last_tile) { return own; }
#endif

shared uint silent_end;
shared summary tiles_before;

void run() {
    const uint n = size(), place = tile_of(GROUP, n, call.n);
    if (COUNTS_RESULTS != 0 && n == 0u && is_at_the_end(place, n)) give_count(0u);
    if (is_past_the_end(place, n)) return;
    const uint last_tile = (n - 1u) / TILE, tile = choose_tile(place, last_tile);
    take_tile(tile, n);

    const summary own = summarise();
    if (THREAD == 0u && tile < last_tile) publish(tile, HAS_SUMMARY, own);
    if (call.only_summarise != 0u) return;

    end = tile;
    known = own;
    for (;;) {
        if (gl_SubgroupID == 0u) {
            const bool done = look_back();
            if (LANE == 0u) silent_end = done ? 0u : end;
            if (LANE == 0u && GUARDED != 0) has_spoken = false;
            if (LANE == 0u && done) {
                const summary through = knows_any ? fold(known, own) : own;
                if (tile < last_tile) publish(tile, HAS_PREFIX, through);
                else finish(through);
                tiles_before = known;
#if GUARDED
                order_accesses();
#endif
            }
        }
        barrier();
        const uint silent = silent_end;
        if (silent == 0u) break;
        summary again;
        const bool is_known = recompute(silent - 1u, again); // A `continue` here makes NVIDIA's pass a quarter slower.
        if (gl_SubgroupID == 0u && is_known) prepend(again);
        end = is_known ? silent - 1u : silent;
    }
#if COUNTS_RESULTS
    if (tiles_before[0] + own[0] > call.room) return;
#endif
    emit(tiles_before, SEEDED != 0 || tile > 0u);
}
)glsl"
