R"glsl(
// Atomic sums of floating numbers: the device's own, or else a loop of compare-exchange.

#extension GL_EXT_shader_atomic_float : require

CELL(float_cell, float, 4);
CELL(double_cell, double, 8);

float add_atomically(uvec2 address, float x) {
#if ADDS_FLOATS
    return atomicAdd(float_cell(address).held, x);
#else
    for (uint seen = atomicLoad(uint_cell(address).held, RELAXED);;) {
        const uint expected = seen, sum = floatBitsToUint(uintBitsToFloat(seen) + x);
        seen = atomicCompSwap(uint_cell(address).held, expected, sum);
        if (seen == expected) return uintBitsToFloat(expected); // SwiftShader would lose `seen`
    }
#endif
}

double add_atomically(uvec2 address, double x) {
#if ADDS_DOUBLES
    return atomicAdd(double_cell(address).held, x);
#else
    for (uint64_t seen = atomicLoad(uint64_cell(address).held, RELAXED);;) {
        const uint64_t expected = seen, sum = doubleBitsToUint64(uint64BitsToDouble(seen) + x);
        seen = atomicCompSwap(uint64_cell(address).held, expected, sum);
        if (seen == expected) return uint64BitsToDouble(expected);
    }
#endif
}
)glsl"
