R"glsl(
// The fallback of Smith, Levien and Owens (2025), since Vulkan does not promise that any other group
// makes progress. If an earlier tile stays silent, a group computes that tile's summary itself.
//
// In place, the silent tile's owner may meanwhile overwrite it. If the pass is GUARDED, the status
// serves as a sequence lock: the owner publishes its prefix before it writes, and whoever
// recomputes trusts an element only if the tile is still silent after the load.

shared bool has_spoken; // The tile that is being recomputed.

// The summary of a whole tile, by the whole group. It folds in the order of `summarise`, and does not
// disturb what that has kept. Returns false if the tile's owner has got there first.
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

shared uint silent_tile;

// The whole group calls this. Its first thread gets the fold of all tiles before `tile`.
summary catch_up(uint tile) {
    summary known, x;
    uint done = tile;
    if (THREAD == 0u)
        while (done > 0u && peek(call.statuses, done - 1u, known) != HAS_PREFIX) --done;
    for (;;) {
        if (THREAD == 0u) {
            for (uint state; done < tile && (state = peek(call.statuses, done, x)) != PENDING; ++done)
                known = state == HAS_PREFIX || done == 0u ? x : fold(known, x);
            silent_tile = done;
            has_spoken = false;
        }
        barrier();
        const uint silent = silent_tile;
        if (silent == tile) return known;
        if (recompute(silent, x) && THREAD == 0u) known = done++ == 0u ? x : fold(known, x);
    }
}
)glsl"
