R"glsl(
// A tile of values in shared memory, where they change between striped and blocked.

#define value uint[VALUE_WORDS]

shared uint staged[VALUE_WORDS][TILE];

void stage(uint place, value x) {
    UNROLLED(w, VALUE_WORDS) staged[w][place] = x[w];
}

value unstage(uint place) {
    value x;
    UNROLLED(w, VALUE_WORDS) x[w] = staged[w][place];
    return x;
}
)glsl"
