#version 450
// One invocation for each pixel: its label becomes the root of its tree.

layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer forest { int labels[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= labels.length() || labels[i] < 0) return;
    int root = labels[i];
    while (labels[root] != root) root = labels[root];
    atomicMin(labels[i], root);
}
