#version 450
// Replaces each n with F(n).

layout(local_size_x = 32) in;
layout(binding = 0) buffer numbers { uint values[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i >= values.length()) return;
    uint current = 0, previous = 1;
    for (uint n = values[i]; n > 0; --n) {
        const uint next = current + previous;
        previous = current;
        current = next;
    }
    values[i] = current;
}
