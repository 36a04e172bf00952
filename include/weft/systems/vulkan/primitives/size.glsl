R"glsl(
// The size of a kernel's input, which is COUNTED if the host knows only a bound.

uint size();

// How many of `bound` elements from `skipped` on lie before the count at an address.
uint counted(uint bound, uvec2 skipped, uvec2 address) {
    const uvec2 count = load64(address);
    uint borrow;
    const uint low = usubBorrow(count.x, skipped.x, borrow), high = skipped.y + borrow;
    return count.y < high ? 0u : count.y > high ? bound : min(low, bound);
}
)glsl"
