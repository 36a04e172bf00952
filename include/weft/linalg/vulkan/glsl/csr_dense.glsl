R"glsl(
// Times a matrix that lies by rows. Neighbouring threads walk one stretch, with a column each.

real sum_between(uint entry, uint end, uint column) {
    real4 sum = real4(0);
    for (; entry < end; entry += 4u) {
        real4 left = real4(0), right = real4(0);
        uvec4 rows;
        UNROLLED(u, 4) if (entry + u < end) rows[u] = index_of(entry + u), left[u] = REAL_AT(call.values, entry + u);
        UNROLLED(u, 4) if (entry + u < end) right[u] = ELEMENT(call.b, rows[u], column);
        sum += left * right;
    }
    return sum.x + sum.y + (sum.z + sum.w);
}

void run() {
    const uint stretch = shared_stretch();
    if (stretch >= call.stretches) return;
    const uvec2 from = start_of(stretch), to = start_of(stretch + 1u);
    FOR_OWN_COLUMNS(column) {
        uint entry = from.y;
        for (uint row = from.x; row < to.x; ++row) {
            const uint end = offset_of(row + 1u);
            const real sum = sum_between(entry, end, column);
            UPDATE(ELEMENT(call.c, row, column), sum);
            entry = end;
        }
        CARRY(stretch, column) = sum_between(entry, to.y, column);
    }
}
)glsl"
