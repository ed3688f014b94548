// Each group is one work-item with a long run of positions. Where two of them could tear a row or lose a sum, each
// owns a range of the target's rows instead, reads every index, and keeps those for its rows. That needs no
// atomics and applies a row's values in order. A launch with both phases is one group.

#define BLOCK 512

// This work-item's share of `total`, cut at multiples of `step`.
ALWAYS_INLINE ulong2 clave_share(const ulong total, const ulong step) {
    const ulong each = ((total - 1) / step / get_num_groups(0) + 1) * step;
    return (ulong2)(min(get_group_id(0) * each, total), min((get_group_id(0) + 1) * each, total));
}

// Only the least and the greatest index of a run need to be tested.
ALWAYS_INLINE bool clave_has_bad_index(PARAMETERS, const ulong length) {
    const ulong2 run = clave_share(count, WIDTH);
    ulong i = run.x;
    bool bad = false;
#if WIDTH == 16
    if (i + WIDTH <= run.y) {
        JOIN(INDEX_TYPE, 16) least = 0, most = 0;
        for (; i + WIDTH <= run.y; i += WIDTH) {
            const JOIN(INDEX_TYPE, 16) indices = READ_VECTOR(i).index;
            least = indices < least ? indices : least;
            most = indices > most ? indices : most;
        }
        INDEX_TYPE extremes[32];
        vstore16(least, 0, extremes);
        vstore16(most, 1, extremes);
        for (int k = 0; k < 32; ++k) bad |= clave_row(extremes[k], length) >= length;
    }
#endif
    for (; i < run.y; ++i) bad |= ROW_AT(i) >= length;
    return bad;
}

KERNEL(1) clave_move(MOVE_PARAMETERS) {
    if (phases & CHECK && clave_has_bad_index(ARGUMENTS, length)) {
        *alarm = ticket;
        return;
    }
    if (!(phases & MOVE)) return;

#if GATHERS
    // The share is of words, so that a few long rows are divided too.
    const ulong2 run = clave_share(count * WORDS, 64);
    ulong column = run.x % WORDS;
    for (ulong word = run.x, position = run.x / WORDS; word < run.y; ++position, column = 0) {
        const ulong row = ROW_AT(position);
        if (row >= length) {
            *alarm = ticket;
            return;
        }
        const ulong n = HAS_ROWS ? min(words - column, run.y - word) : 1;
        for (ulong k = 0; k < n; ++k) buffer[start + word + k] = LOOK_UP(row * WORDS + column + k).value;
        word += n;
    }
#else
    const ulong2 run = EXCLUSIVE ? (ulong2)(0, count) : clave_share(count, 64);
    const ulong2 owned = EXCLUSIVE ? clave_share(length, 1) : (ulong2)(0, length);
    for (ulong first = run.x; first < run.y; first += BLOCK) {
        // Listing a block's rows first takes no branch, and lets their lines be asked for ahead of the stores.
        ulong rows[BLOCK + IN_FLIGHT];
        ushort offsets[BLOCK];
        const uint size = min(run.y - first, (ulong)BLOCK);
        uint kept = 0;
        for (uint k = 0; k < size; ++k) {
            const ulong row = ROW_AT(first + k);
            rows[kept] = row;
            if (EXCLUSIVE) offsets[kept] = k;
            kept += !EXCLUSIVE || row - owned.x < owned.y - owned.x;
        }
        for (uint k = 0; k < IN_FLIGHT; ++k) rows[kept + k] = 0;
        for (uint k = 0; k < kept; ++k) {
            prefetch_ahead(buffer + start + (long)rows[k + IN_FLIGHT] * row_stride, 0);
            const ulong position = first + (EXCLUSIVE ? offsets[k] : k);
            for (ulong column = 0; column < WORDS; ++column) {
                const clave_entry entry = LOOK_UP(position * WORDS + column);
                global WORD* const word = buffer + PLACE(rows[k], column, entry);
#if ADDS
                *word = SUM(*word, entry.value);
#else
                *word = entry.value;
#endif
            }
        }
    }
#endif
}
