R"glsl(
// Visits each element once, on a grid of any size.

layout(push_constant) uniform parameters {
    uint n;
    TRACED_ARGUMENTS;
} call;

#define element uint[ELEMENT_WORDS]

element read(position i);
void visit(position i, element x);

void run() {
    const uint n = size(), tiles = (n + TILE - 1u) / TILE;
    for (uint tile = gl_WorkGroupID.x; tile < tiles; tile += gl_NumWorkGroups.x) {
        const uint first = tile * TILE + gl_LocalInvocationID.x;
        const int room = int(n - first);
        element own[ITEMS];
        UNROLLED(k, ITEMS) if (WITHIN(k * THREADS, room)) own[k] = read(position(first, k * THREADS));
        UNROLLED(k, ITEMS) if (WITHIN(k * THREADS, room)) visit(position(first, k * THREADS), own[k]);
    }
}
)glsl"
