// A scatter of single words into a target that is larger than the cache, over the `size` positions from `base`.
// Writes in random order would each fetch their line of memory, which takes longer than sorting them. CHECK lists
// the rows as keys beside their values, and says whether they need sorting. The sort is stable, so MOVE then
// writes the last value of each run of equal keys.

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, const ulong base, const ulong size, global uint* const keys,
                         global WORD* const values) {
    local uint falls;
    if (get_local_id(0) == 0) falls = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    bool has_fallen = false;
    FOR_TILES(first, phases & CHECK ? size : 0) {
        uint rows[IN_FLIGHT];
        clave_entry entries[IN_FLIGHT];
        FOR_SLOTS(k) {
            const ulong position = base + min(first + k * GROUP, size - 1);
            rows[k] = min(ROW_AT(position), length);
            entries[k] = LOOK_UP(position);
            if (!has_fallen) has_fallen = min(ROW_AT(min(position + 1, count - 1)), length) < rows[k];
        }
        FOR_SLOTS(k) {
            if (first + k * GROUP >= size) continue;
            keys[first + k * GROUP] = rows[k];
            values[first + k * GROUP] = entries[k].value;
        }
    }
    if (has_fallen) atomic_or(&falls, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && falls) flags[FALLS] = ticket;

    FOR_TILES(first, phases & MOVE ? size : 0) {
        uint rows[IN_FLIGHT];
        uint next[IN_FLIGHT];
        WORD words[IN_FLIGHT];
        FOR_SLOTS(k) {
            const ulong i = min(first + k * GROUP, size - 1);
            rows[k] = first + k * GROUP < size ? keys[i] : length;
            next[k] = i + 1 < size ? keys[i + 1] : length;
            words[k] = values[i];
        }
        FOR_SLOTS(k) {
            if (rows[k] < length && rows[k] != next[k]) buffer[start + (long)rows[k] * row_stride] = words[k];
        }
    }
}
