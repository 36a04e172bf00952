R"glsl(
// A user's group. Its subgroups have at most 32 lanes, so a wider one of the device is several.

layout(push_constant) uniform parameters {
    uint first_group;
    uint groups;
    TRACED_ARGUMENTS;
} call;

#define SUBGROUPS uint(THREADS / SUBGROUP)
#define THREAD (gl_SubgroupID * SUBGROUP + gl_SubgroupInvocationID)

#if SUBGROUP <= 32
#define ballot(condition) subgroupBallot(condition).x
#define shuffle(x, lane) subgroupShuffle(x, lane)
#else
#define ballot(condition) subgroupBallot(condition)[gl_SubgroupInvocationID / 32u]
#define shuffle(x, lane) subgroupShuffle(x, gl_SubgroupInvocationID & ~31u | (lane))
#endif
)glsl"
