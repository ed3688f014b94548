// Each group is one work-item with a long run of positions. Where two of them could meet in a row, each owns a
// range of the target's rows instead, reads every index, and keeps those for its rows. That needs no atomics and
// applies a row's values in order. A launch with both phases is one group.

#define BLOCK 512

// This work-item's share of `total`, cut at multiples of `step`.
ALWAYS_INLINE ulong2 clave_share(const ulong total, const ulong step) {
    const ulong each = ((total - 1) / step / get_num_groups(0) + 1) * step;
    return (ulong2)(min(get_group_id(0) * each, total), min((get_group_id(0) + 1) * each, total));
}

#if ADDS
#define PUT(word, value) ((word) = SUM(word, value))
#else
#define PUT(word, value) ((word) = (value))
#endif

// Whether this work-item's share has a bad index. Only the least and the greatest of each lane need to be
// tested. For a scatter, `falls` says whether some row may not be above the one before it.
ALWAYS_INLINE bool clave_has_bad_index(PARAMETERS, const ulong length, bool* const falls) {
    const ulong2 run = clave_share(count, 16);
    ulong i = run.x;
    bool bad = false;
#if WIDTH == 16
    const ulong end = min(run.y, GATHERS ? count : count - 1);
    if (i + 16 <= end) {
        JOIN(INDEX_TYPE, 16) least = 0, most = 0, fallen = 0;
        for (; i + 16 <= end; i += 16) {
            const JOIN(INDEX_TYPE, 16) indices = READ_VECTOR(i).index;
            least = indices < least ? indices : least;
            most = indices > most ? indices : most;
#if !GATHERS
            JOIN(INDEX_TYPE, 16) next = indices.s123456789abcdeff;
            next.sf = READ_ITEM(i + 16).index;
            fallen |= AS(JOIN(INDEX_TYPE, 16), next <= indices);
#endif
        }
        bad = any_lane((convert_ulong16(most) >= length) | (convert_long16(least) < -(long)length));
        *falls = any_lane((fallen | least) != (INDEX_TYPE)0);
    }
#endif
    for (; i < run.y; ++i) {
        const ulong row = ROW_AT(i);
        bad |= row >= length;
        if (!GATHERS && !*falls && i + 1 < count) *falls = ROW_AT(i + 1) <= row;
    }
    return bad;
}

// With `streams`, a gather's output is aligned for vectors and too large for the cache.
KERNEL(1) clave_move(MOVE_PARAMETERS, const uint streams, const uint owns_rows) {
    bool falls = false;
    if (phases & CHECK && clave_has_bad_index(ARGUMENTS, length, &falls)) {
        flags[BAD] = ticket;
        return;
    }
    if (!GATHERS && falls) flags[FALLS] = ticket;
    if (!(phases & MOVE)) return;

#if GATHERS
    // The share is of words, so that a few long rows are divided too.
    const ulong2 share = clave_share(count * WORDS, 16);
    const ulong end = share.x == share.y ? 0 : (share.y - 1) / WORDS + 1;
    for (ulong position = share.x / WORDS; position < end; ++position) {
#if !HAS_ROWS && IS_NUMBER && WIDTH == 16
        // One test and one store for 16 items leave the core room to overlap many misses.
        const INDEX_TYPE last_row = JOIN(JOIN(convert_, INDEX_TYPE), _sat)(length - 1);
        for (; position % 16 == 0 && position + 16 <= end; position += 16) {
            const JOIN(INDEX_TYPE, 16) indices = READ_VECTOR(position).index;
            if (any_lane((indices < (INDEX_TYPE)0) | (indices > last_row))) break;
#define PICK(row) LOOK_UP(row).value
            const JOIN(WORD, 16) items = (JOIN(WORD, 16))(each_lane(16, PICK, indices));
            if (streams) {
                store_streaming(items, (global JOIN(WORD, 16)*)(buffer + start + position));
            } else {
                store_unaligned(WORD, 16, items, buffer + start + position);
            }
        }
        if (position == end) break;
#endif
        const ulong row = ROW_AT(position);
        if (row >= length) {
            flags[BAD] = ticket;
            break;
        }
        const ulong to = position * WORDS;
        const ulong last = HAS_ROWS ? min(share.y - to, words) : 1;
        for (ulong column = HAS_ROWS ? sub_sat(share.x, to) : 0; column < last; ++column)
            buffer[start + to + column] = LOOK_UP(row * WORDS + column).value;
    }
    finish_streaming();
#else
    if (!owns_rows) {
        const ulong2 share = clave_share(count, HAS_ROWS ? 1 : 16);
#if !HAS_ROWS
#pragma unroll 4
#endif
        for (ulong position = share.x; position < share.y; ++position) {
            const ulong row = ROW_AT(position);
            if (row >= length) continue;
            for (ulong column = 0; column < WORDS; ++column) {
                const clave_entry entry = LOOK_UP(position * WORDS + column);
                PUT(buffer[PLACE(row, column, entry)], entry.value);
            }
        }
        return;
    }

    const ulong2 owned = clave_share(length, 1);
    for (ulong first = 0; first < count; first += BLOCK) {
        // Listing a block's own rows takes no branch, and lets their lines be asked for early.
        ulong rows[BLOCK + IN_FLIGHT];
        ushort offsets[BLOCK];
        uint kept = 0;
        const uint size = min(count - first, (ulong)BLOCK);
        // Unrolling this loop crashes PoCL 7.1's compiler.
        for (uint k = 0; k < size; ++k) {
            const ulong row = ROW_AT(first + k);
            rows[kept] = row;
            offsets[kept] = k;
            kept += row - owned.x < owned.y - owned.x;
        }
        for (uint k = 0; k < IN_FLIGHT; ++k) rows[kept + k] = owned.x;
        for (uint k = 0; k < kept; ++k) {
            prefetch_ahead(buffer + start + (long)rows[k + IN_FLIGHT] * row_stride, 0);
            for (ulong column = 0; column < WORDS; ++column) {
                const clave_entry entry = LOOK_UP((first + offsets[k]) * WORDS + column);
                PUT(buffer[PLACE(rows[k], column, entry)], entry.value);
            }
        }
    }
#endif
}
