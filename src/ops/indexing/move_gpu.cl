// Moves words in any order, with the side that goes by position coalesced. That serves a gather, a sum of
// integers, and any scatter that names no row twice. A launch with both phases is one group, for which a
// barrier is enough between them. With GUARDED, it moves only if earlier launches have found nothing against that,
// which spares the host a wait between them. A gather saves its target's old words in `backup`, unless that is null.

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, global WORD* const backup) {
    local uint refused;
    if (get_local_id(0) == 0)
        refused = phases & GUARDED && ((flags[BAD] == ticket) | (flags[STAYS] == ticket) | (flags[REPEATS] == ticket));
    barrier(CLK_LOCAL_MEM_FENCE);

    bool bad = false;
    FOR_TILES(first, phases & CHECK ? count : 0) {
        ulong rows[IN_FLIGHT];
        FOR_SLOTS(k) rows[k] = ROW_AT(min(first + k * GROUP, count - 1));
        FOR_SLOTS(k) bad |= rows[k] >= length;
    }
    if (bad) atomic_or(&refused, 1);
    barrier(CLK_LOCAL_MEM_FENCE);

#if ADDS && !IS_FLOAT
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
        }
#if GATHERS
        FOR_SLOTS(k) {
            bad |= rows[k] >= length;
            entries[k] = LOOK_UP(min(rows[k], length - 1) * WORDS + columns[k]);
        }
        if (backup != 0) {
            WORD old[IN_FLIGHT];
            FOR_SLOTS(k) if (first + k * GROUP < total) old[k] = buffer[start + first + k * GROUP];
            FOR_SLOTS(k) if (first + k * GROUP < total) backup[first + k * GROUP] = old[k];
        }
#elif ADDS && IS_FLOAT
        FOR_SLOTS(k) {
            if (first + k * GROUP < total && rows[k] < length)
                entries[k].value = buffer[PLACE(rows[k], columns[k], entries[k])] + entries[k].value;
        }
#endif
        FOR_SLOTS(k) {
            if (first + k * GROUP >= total || rows[k] >= length) continue;
#if GATHERS
            buffer[start + first + k * GROUP] = entries[k].value;
#elif ADDS && !IS_FLOAT
            const long place = PLACE(rows[k], columns[k], entries[k]);
            if (place != held_place && held_place >= 0) clave_atomic_add(buffer, held_place, held);
            held = place == held_place ? SUM(held, entries[k].value) : entries[k].value;
            held_place = place;
#else
            buffer[PLACE(rows[k], columns[k], entries[k])] = entries[k].value;
#endif
        }
    }
#if ADDS && !IS_FLOAT
    if (held_place >= 0) clave_atomic_add(buffer, held_place, held);
#endif
    if (bad) flags[BAD] = ticket;
}
