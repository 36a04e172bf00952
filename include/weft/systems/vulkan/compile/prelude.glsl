R"glsl(
// What every generated shader begins with: arguments, memory by address, and helpers for the
// traced code. A function that is never called costs nothing, and needs no feature of the device.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = THREADS) in;

// SignedZeroInfNanPreserve and RoundingModeRTE, without which a driver may stray from IEEE 754.
#if STRICT_FLOATS
spirv_execution_mode(capabilities = [4466], 4461, 32);
spirv_execution_mode(capabilities = [4467], 4462, 32);
#endif
#if STRICT_DOUBLES
spirv_execution_mode(capabilities = [4466], 4461, 64);
spirv_execution_mode(capabilities = [4467], 4462, 64);
#endif

// SubgroupUniformControlFlow. Without it, lanes that part in a branch are sure to meet again only
// where the whole group runs that branch, and one subgroup looks back alone.
#if RECONVERGES
spirv_execution_mode(extensions = ["SPV_KHR_subgroup_uniform_control_flow"], 4421);
#endif

// Whether a thread with `room` elements left has one at `offset`.
#define WITHIN(offset, room) (int(offset) < (room))

#define TILE uint(THREADS * ITEMS)
#define UNROLLED(k, count) [[unroll]] for (uint k = 0u; k < uint(count); ++k)

// Runs a statement for each word `w` of an element. NVIDIA's driver does not unroll such a loop within
// another, and then keeps the elements in memory, so the first words are spelt out. Even a loop of no
// rounds has that effect, unless a constant condition removes it.
#define ONE_WORD(k, count, statement) if (k < count) { const uint w = k % count; statement; }
#define EACH_WORD(count, statement) {                                       \
    ONE_WORD(0u, count, statement) ONE_WORD(1u, count, statement)           \
    ONE_WORD(2u, count, statement) ONE_WORD(3u, count, statement)           \
    if (count > 4u) [[unroll]] for (uint w = 4u; w < count; ++w) statement; \
}

// The numbers of the traced code follow the kernel's own push constants.
#define TRACED_ARGUMENTS layout(offset = PARAMETER_BYTES) uint words[PUSH_WORDS]
#if MORE_WORDS > 0
layout(binding = 0) uniform more_arguments { uvec4 fours[(MORE_WORDS + 3) / 4]; } more;
#define MORE(k) more.fours[k / 4][k % 4]
#endif

// Memory.

// A fence orders only coherent accesses, which pass by the caches that groups do not share.
#ifndef FENCE_WAITS
#define COHERENCE
#elif FENCE_WAITS
// lavapipe takes a memory barrier for one that all threads reach, but each of its atomics is a fence.
#define COHERENCE coherent
shared uint fences_passed;
void fence() { atomicAdd(fences_passed, 1u); }
#else
#define COHERENCE coherent
void fence() { memoryBarrierBuffer(); }
#endif

#define CELL(name, type, bytes) \
    layout(buffer_reference, buffer_reference_align = bytes) COHERENCE buffer name { type held; }
CELL(cell8, uint8_t, 1);
CELL(cell16, uint16_t, 2);
CELL(cell32, uint, 4);
CELL(cell64, uvec2, 8);
CELL(int_cell, int, 4);
CELL(uint_cell, uint, 4);
CELL(int64_cell, int64_t, 8);
CELL(uint64_cell, uint64_t, 8);

#define RELAXED gl_ScopeDevice, gl_StorageSemanticsNone, gl_SemanticsRelaxed

uvec2 at(uvec2 base, uint64_t index, uint size) {
    return unpackUint2x32(packUint2x32(base) + index * size);
}

uvec2 at(uvec2 base, uint index, uint size) {
#if HAS_INT64
    return at(base, uint64_t(index), size);
#else
    uint high, low, carry;
    umulExtended(index, size, high, low);
    low = uaddCarry(base.x, low, carry);
    return uvec2(low, base.y + high + carry);
#endif
}

// A kernel's index is a sum of two. Where the second is a constant, it folds into the load or store,
// and a thread's items share one address in its registers.
#define position uvec2

uvec2 at(uvec2 base, position i, uint size) { return at(at(base, i.x, size), i.y, size); }

uint load8(uvec2 address) { return uint(cell8(address).held); }
uint load16(uvec2 address) { return uint(cell16(address).held); }
uint load32(uvec2 address) { return cell32(address).held; }
uvec2 load64(uvec2 address) { return cell64(address).held; }

void store8(uvec2 address, uint x) { cell8(address).held = uint8_t(x); }
void store16(uvec2 address, uint x) { cell16(address).held = uint16_t(x); }
void store32(uvec2 address, uint x) { cell32(address).held = x; }
void store64(uvec2 address, uvec2 x) { cell64(address).held = x; }

void copy8(uvec2 from, uvec2 to, uint count) {
    for (uint k = 0u; k < count; ++k) store8(at(to, k, 1u), load8(at(from, k, 1u)));
}
void copy16(uvec2 from, uvec2 to, uint count) {
    for (uint k = 0u; k < count; ++k) store16(at(to, k, 2u), load16(at(from, k, 2u)));
}
void copy32(uvec2 from, uvec2 to, uint count) {
    for (uint k = 0u; k < count; ++k) store32(at(to, k, 4u), load32(at(from, k, 4u)));
}

// Integers.

// Every grid is one group deep, which no compiler knows.
#define ONE gl_NumWorkGroups.z

int as_int8(int x) { return x << 24 >> 24; }
int as_int16(int x) { return x << 16 >> 16; }

uint multiply_high(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}

int count_ones(uint x) { return bitCount(x); }
int highest_one(uint x) { return findMSB(x); }
int lowest_one(uint x) { return findLSB(x); }

int count_ones(uint64_t x) { return bitCount(uint(x)) + bitCount(uint(x >> 32)); }
int highest_one(uint64_t x) { return x >> 32 != 0 ? 32 + findMSB(uint(x >> 32)) : findMSB(uint(x)); }
int lowest_one(uint64_t x) { return uint(x) != 0u ? findLSB(uint(x)) : 32 | findLSB(uint(x >> 32)); }

// Floating numbers. These work on the bits, which no driver rounds, flushes or second-guesses.

const uint SIGN = 0x80000000u;

float pick(bool first, float a, float b) {
    return uintBitsToFloat(first ? floatBitsToUint(a) : floatBitsToUint(b));
}
float negated(float x) { return uintBitsToFloat(floatBitsToUint(x) ^ SIGN); }
float magnitude(float x) { return uintBitsToFloat(floatBitsToUint(x) & ~SIGN); }
float with_sign_of(float x, float y) {
    return uintBitsToFloat(floatBitsToUint(x) & ~SIGN | floatBitsToUint(y) & SIGN);
}

double pick(bool first, double a, double b) {
    return packDouble2x32(first ? unpackDouble2x32(a) : unpackDouble2x32(b));
}
double negated(double x) { return packDouble2x32(unpackDouble2x32(x) ^ uvec2(0u, SIGN)); }
double magnitude(double x) { return packDouble2x32(unpackDouble2x32(x) & ~uvec2(0u, SIGN)); }
double with_sign_of(double x, double y) {
    return packDouble2x32(unpackDouble2x32(magnitude(x)) | unpackDouble2x32(y) & uvec2(0u, SIGN));
}

float truncated(float x) { return with_sign_of(trunc(x), x); }
float rounded_down(float x) { return with_sign_of(floor(x), x); }
float rounded_up(float x) { return with_sign_of(ceil(x), x); }

// On a processor without AVX-512, lavapipe takes any double from 2^24 on for a whole number.
double truncated(double x) {
    const uvec2 bits = unpackDouble2x32(x);
    const int exponent = int(bits.y >> 20 & 0x7ffu) - 1023;
    const uvec2 fraction = exponent < 0    ? uvec2(~0u, ~SIGN)
                           : exponent < 20 ? uvec2(~0u, 0xfffffu >> exponent)
                           : exponent < 52 ? uvec2(~0u >> exponent - 20, 0u)
                                           : uvec2(0u);
    return packDouble2x32(bits & ~fraction);
}
double rounded_down(double x) {
    precise double whole = truncated(x), below = whole - 1.0lf;
    return pick(whole > x, below, whole);
}
double rounded_up(double x) { return negated(rounded_down(negated(x))); }

// Halves go away from zero. The addend is the last number below one half.
float rounded(float x) {
    precise float whole = floor(magnitude(x) + 0.49999997);
    return with_sign_of(whole, x);
}
double rounded(double x) {
    precise double whole = truncated(magnitude(x) + 0.49999999999999994lf);
    return with_sign_of(whole, x);
}

// A driver that has stopped running loops ends this one after one round instead of two.
bool loops_were_cut() {
    uint rounds = 0u;
    while (rounds <= gl_NumWorkGroups.y) ++rounds;
    return rounds < 2u;
}
)glsl"
