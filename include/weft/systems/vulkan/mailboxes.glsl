R"glsl(
// Sends the reports of checks and prints. mailboxes.hpp describes the memory.

struct mailbox {
    uvec2 count;
    uvec2 tray;
    uint capacity;
};

mailbox mailboxes[CHANNELS]; // `main` sets those of the channels that the shader uses
uvec2 own_report;

// Counts a report from a site, and returns whether the tray has room for its values.
bool open_report(int channel, uint site) {
    const mailbox box = mailboxes[channel];
    const uint ticket = atomicAdd(uint_cell(box.count).held, 1u);
    if (ticket == ~0u) atomicAdd(uint_cell(at(box.count, 1u, 4u)).held, 1u);
    if (ticket >= box.capacity) return false;
    own_report = at(box.tray, ticket, uint(REPORT_BYTES));
    store64(own_report, uvec2(site, 1u));
    return true;
}

void report_value(uint k, uvec2 bits) { store64(at(own_report, k + 1u, 8u), bits); }
void report_value(uint k, uint bits) { report_value(k, uvec2(bits, 0u)); }

bool confirm_index(bool is_within, uvec2 index, uvec2 size, uint site) {
    if (!is_within && open_report(BOUNDS_CHANNEL, site)) {
        report_value(0u, index);
        report_value(1u, size);
    }
    return is_within;
}
bool confirm_index(bool is_within, uint index, uvec2 size, uint site) {
    return confirm_index(is_within, uvec2(index, 0u), size, site);
}
)glsl"
