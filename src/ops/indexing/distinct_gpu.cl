// A scatter of single words that hopes that no row is named twice. The first to set a row's bit in `marks` writes
// the row. Any other raises REPEATS, which leaves the whole job to last_gpu.cl. The marks stay in the cache, so
// they cost little beside the writes. Their last word tells groups that start later to give up.

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, global uint* const marks, const ulong mark_words) {
    bool repeats = false;
    FOR_TILES(first, peek_status(marks + mark_words - 1) == 0 && !repeats ? count : 0) {
        ulong rows[IN_FLIGHT];
        clave_entry entries[IN_FLIGHT];
        uint taken[IN_FLIGHT];
        FOR_SLOTS(k) {
            const ulong position = min(first + k * GROUP, count - 1);
            rows[k] = ROW_AT(position);
            entries[k] = LOOK_UP(position);
            if (first + k * GROUP >= count) rows[k] = length;
        }
        FOR_SLOTS(k) {
            const uint bit = 1u << (rows[k] & 31);
            taken[k] = rows[k] < length ? atomic_or(marks + rows[k] / 32, bit) & bit : 0;
        }
        FOR_SLOTS(k) {
            repeats |= taken[k] != 0;
            if (rows[k] < length && taken[k] == 0) buffer[PLACE(rows[k], 0, entries[k])] = entries[k].value;
        }
    }
    if (!repeats) return;
    flags[REPEATS] = ticket;
    atomic_or(marks + mark_words - 1, 1);
}
