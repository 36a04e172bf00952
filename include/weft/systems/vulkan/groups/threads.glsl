R"glsl(
// A user's group. Its subgroups have LANES lanes, at most 32, so a wider one of the device is several.

layout(push_constant) uniform parameters {
    uint first_group;
    uint groups;
    TRACED_ARGUMENTS;
} call;

#define SUBGROUPS uint(THREADS / SUBGROUP)
#define THREAD (gl_SubgroupID * SUBGROUP + gl_SubgroupInvocationID)

#if LANES == SUBGROUP
#define ballot(condition) subgroupBallot(condition).x
#define shuffle(x, lane) subgroupShuffle(x, lane)
#else
#define FIRST_LANE (gl_SubgroupInvocationID / LANES * LANES)
#define ballot(condition) \
    bitfieldExtract(subgroupBallot(condition)[FIRST_LANE / 32u], int(FIRST_LANE % 32u), LANES)
#define shuffle(x, lane) subgroupShuffle(x, FIRST_LANE + (lane))
#endif
)glsl"
