R"glsl(
// Adds to the first row that ends in a stretch what the earlier stretches have found of it.

void run() {
    const uint stretch = shared_stretch();
    if (stretch >= call.stretches) return;
    const uint row = start_of(stretch).x;
    if (row == start_of(stretch + 1u).x) return;
    const uint first = (offset_of(row) + row) / (CHUNK * call.stretch_chunks);
    FOR_OWN_COLUMNS(column) {
        real sum = 0;
        for (uint earlier = first; earlier < stretch; ++earlier) sum += CARRY(earlier, column);
        if (first < stretch) ELEMENT(call.c, row, column) += call.alpha * sum;
    }
}
)glsl"
