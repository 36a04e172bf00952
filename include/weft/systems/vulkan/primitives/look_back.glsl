R"glsl(
// Decoupled look-back (Merrill and Garland, 2016). A group summarises its tile and publishes that. It
// then looks back over the earlier tiles until it meets one that has its inclusive prefix, and emits.
//
// Summaries are folded strictly from left to right. So it makes no difference where the look-back
// ends, and a floating result has the same bits on every run.

shared summary seen[WINDOWS * SUBGROUP]; // The latest tile first.

// One subgroup finds the fold of all tiles before `tile`, which is not the first. Each lane reads one
// status of a window. Returns false if it runs out of patience.
bool look_back(uint tile, inout summary known) {
    uint depth = 0u, polls = 0u;
    for (uint through = SUBGROUP; through == SUBGROUP; depth += through) {
        summary x = known;
        for (uint state = PENDING;;) {
            if (state == PENDING && depth + LANE < tile) state = peek(call.statuses, tile - 1u - depth - LANE, x);
            const uint pending = first_lane(lanes_where(state == PENDING));
            through = first_lane(lanes_where(state == HAS_PREFIX));
            if (through < pending) break;
            if (pending == SUBGROUP) {
                if (depth < (WINDOWS - 1u) * SUBGROUP) break;
                state = PENDING; // there is no room to go on, so it waits for a prefix here
            }
#if HAS_FALLBACK
            if (polls++ >= PATIENCE) return false;
#endif
        }
        seen[depth + LANE] = x;
    }
    sync_subgroup();
    known = seen[depth];
    for (; depth >= 8u; depth -= 8u) UNROLLED(k, 8) known = fold(known, seen[depth - 1u - k]);
    UNROLLED(k, 7) if (k < depth) known = fold(known, seen[depth - 1u - k]);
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

shared summary tiles_before;
shared bool has_prefix;

// One thread passes on the fold of the earlier tiles: to the later ones, and to its own group.
void pass_on(uint tile, bool is_last, summary before, summary own) {
    if (tile > 0u && !is_last) publish(tile, HAS_PREFIX, fold(before, own));
#if SEEDED
    before = tile > 0u ? fold(seed(), before) : seed();
#endif
    tiles_before = before;
#if COUNTS_RESULTS
    if (is_last) finish(fold(before, own));
#endif
#if GUARDED
    order_accesses();
#endif
}

void run() {
    const uint n = size(), place = tile_of(GROUP, n, call.n);
    if (COUNTS_RESULTS != 0 && n == 0u && is_at_the_end(place, n)) give_count(0u);
    if (is_past_the_end(place, n)) return;
    const uint last_tile = (n - 1u) / TILE, tile = choose_tile(place, last_tile);
    take_tile(tile, n);

    const summary own = summarise();
    if (THREAD == 0u && tile < last_tile) publish(tile, tile == 0u ? HAS_PREFIX : HAS_SUMMARY, own);
    if (call.only_summarise != 0u) return;

    if (gl_SubgroupID == 0u) {
        summary before = own;
        const bool is_found = tile == 0u || look_back(tile, before);
        if (LANE == 0u && is_found) pass_on(tile, tile == last_tile, before, own);
        if (LANE == 0u && HAS_FALLBACK != 0) has_prefix = is_found;
    }
    barrier();
#if HAS_FALLBACK
    if (!has_prefix) {
        const summary before = catch_up(tile);
        if (THREAD == 0u) pass_on(tile, tile == last_tile, before, own);
        barrier();
    }
#endif
#if COUNTS_RESULTS
    if (tiles_before[0] + own[0] > call.room) return;
#endif
    emit(tiles_before, SEEDED != 0 || tile > 0u);
}
)glsl"
