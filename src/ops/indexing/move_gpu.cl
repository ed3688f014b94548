// Groups take tiles of GROUP * IN_FLIGHT words in turn, with neighbouring work-items on neighbouring words,
// so that the side that goes by position is coalesced. A work-item has all its loads under way before its
// first store. A launch with both phases is one group, for which a barrier is enough between them.

#define TILE (GROUP * IN_FLIGHT)
#define FOR_TILES(i, total) \
    for (ulong i = get_group_id(0) * TILE + get_local_id(0); i < (total); i += get_num_groups(0) * TILE)
#define FOR_SLOTS(k) _Pragma("unroll") for (int k = 0; k < IN_FLIGHT; ++k)
#define BIT(number) (1u << ((number) & 31))

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, global uint* const claims) {
    local uint refused;
    if (get_local_id(0) == 0) refused = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    bool bad = false;
    FOR_TILES(first, phases & CHECK ? count : 0) {
        ulong rows[IN_FLIGHT];
        FOR_SLOTS(k) rows[k] = ROW_AT(min(first + k * GROUP, count - 1));
        FOR_SLOTS(k) {
            bad |= rows[k] >= length;
#if EXCLUSIVE
            const ulong position = first + k * GROUP;
            if (position < count && rows[k] < length &&
                (atomic_or(claims + rows[k] / 32, BIT(rows[k])) & BIT(rows[k])) != 0) {
                atomic_or(claims + (length + position) / 32, BIT(length + position));
            }
#endif
        }
    }
    if (bad) atomic_or(&refused, 1);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

#if ADDS
    // Values for one place are summed here while they follow each other, which spares a hot place its
    // atomics.
    long held_place = -1;
    WORD held = 0;
#endif
    const ulong total = count * WORDS;
    FOR_TILES(first, phases & MOVE && !refused ? total : 0) {
        ulong rows[IN_FLIGHT];
        ulong columns[IN_FLIGHT];
        clave_entry entries[IN_FLIGHT];
        FOR_SLOTS(k) {
            const ulong word = min(first + k * GROUP, total - 1);
            const ulong position = word / WORDS;
            columns[k] = word - position * WORDS;
            rows[k] = ROW_AT(position);
#if !GATHERS
            entries[k] = LOOK_UP(word);
#endif
#if EXCLUSIVE
            if (claims[(length + position) / 32] & BIT(length + position)) rows[k] = length;
#endif
        }
#if GATHERS
        FOR_SLOTS(k) {
            bad |= rows[k] >= length;
            entries[k] = LOOK_UP(min(rows[k], length - 1) * WORDS + columns[k]);
        }
#endif
        FOR_SLOTS(k) {
            if (first + k * GROUP >= total || rows[k] >= length) continue;
#if GATHERS
            buffer[start + first + k * GROUP] = entries[k].value;
#elif ADDS
            const long place = PLACE(rows[k], columns[k], entries[k]);
            if (place != held_place && held_place >= 0) clave_atomic_add(buffer, held_place, held);
            held = place == held_place ? SUM(held, entries[k].value) : entries[k].value;
            held_place = place;
#else
            buffer[PLACE(rows[k], columns[k], entries[k])] = entries[k].value;
#endif
        }
    }
#if ADDS
    if (held_place >= 0) clave_atomic_add(buffer, held_place, held);
#endif
    if (bad) *alarm = ticket;
}
