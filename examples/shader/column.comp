#version 450
// One invocation for each column: a pixel's label becomes the top of its vertical run.

layout(local_size_x = 64) in;
layout(constant_id = 0) const int width = 1;
layout(constant_id = 1) const int height = 1;
layout(binding = 0) readonly buffer picture { uint pixels[]; };
layout(binding = 1) writeonly buffer forest { int labels[]; };

void main() {
    const int x = int(gl_GlobalInvocationID.x);
    if (x >= width) return;
    int top = -1;
    for (int i = x; i < width * height; i += width) {
        top = pixels[i] == 0 ? -1 : top < 0 ? i : top;
        labels[i] = top;
    }
}
