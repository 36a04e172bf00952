#version 450
// Joins strips of 2^step columns in pairs. Each group has one border, and the trees on its two sides.

layout(local_size_x = 64) in;
layout(constant_id = 0) const int width = 1;
layout(constant_id = 1) const int height = 1;
layout(binding = 0) coherent buffer forest { int labels[]; };
layout(push_constant) uniform round { int step; };

// Hangs the larger root under the smaller. Where the larger was no root, its parent is next.
void unite(int a, int b) {
    while (a != b) {
        const int smaller = min(a, b), larger = max(a, b);
        const int parent = atomicMin(labels[larger], smaller);
        a = parent == larger ? smaller : parent;
        b = smaller;
    }
}

void main() {
    const int x = 2 * int(gl_WorkGroupID.x) + 1 << step;
    for (int y = int(gl_LocalInvocationID.x); y < height; y += int(gl_WorkGroupSize.x)) {
        const int left = labels[y * width + x - 1], right = labels[y * width + x];
        if (left >= 0 && right >= 0) unite(left, right);
    }
}
