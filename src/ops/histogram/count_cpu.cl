// Each group is one work-item with a long run of items and counters of its own, which it adds to the result
// at the end. It finds 16 bins at a time. Neighbouring lanes count in different copies, so that a hot bin is
// no chain of dependent stores. Where the bins do not fit local memory, each work-item instead owns a range
// of the result, reads every item and counts those in its range, which needs no atomics.

#define BLOCK 512

// 16 items, of which those past `end` repeat the last.
ALWAYS_INLINE MANY(ITEM) clave_read(PARAMETERS, const ulong i, const ulong end) {
#if WIDTH == 16
    if (i + 16 <= end) return TO(ITEM, READ_VECTOR(i).value);
#endif
    ITEM items[16];
#pragma nounroll
    for (int k = 0; k < 16; ++k) items[k] = READ_ITEM(min(i + k, end - 1)).value;
    return load_private(ITEM, 16, items);
}

// This work-item's share of `total`, cut at multiples of 16.
ALWAYS_INLINE ulong2 clave_share(const ulong total) {
    const ulong each = ((total - 1) / 16 / get_num_groups(0) + 1) * 16;
    return (ulong2)(min(get_group_id(0) * each, total), min((get_group_id(0) + 1) * each, total));
}

KERNEL(1) clave_count(COUNT_PARAMETERS) {
    global ulong* const counts = buffer + start;
#if HAS_COUNTERS
    const ulong2 run = clave_share(count);
    const uint copies = 1u << copy_bits;
    const uint16 own = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) & (copies - 1);
    for (uint i = 0; i < (bins + 1) * copies; ++i) counters[i] = 0;
#if HAS_TABLE
    // With `i <= bins`, Intel's runtime stores a whole last vector, past the end.
    for (uint i = 0; i < bins + 1; ++i) table[i] = clave_edge(EDGE_ARGUMENTS, i);
#endif
#else
    const ulong2 run = (ulong2)(0, count);
    const ulong2 owned = clave_share(bins);
    for (ulong bin = owned.x; bin < owned.y; ++bin) counts[bin] = 0;
#endif
    int16 outside = 0;

    for (ulong block = run.x; block < run.y; block += BLOCK) {
        union {
            uint16 vectors[BLOCK / 16];
            uint items[BLOCK];
        } slots;
        const uint size = min(run.y - block, (ulong)BLOCK);
        for (uint k = 0; k < size; k += 16) {
            const uint16 found = clave_bins(BIN_ARGUMENTS, clave_read(ARGUMENTS, block + k, run.y));
            outside |= found == bins;
#if HAS_COUNTERS
            slots.vectors[k / 16] = found << copy_bits | own;
#else
            slots.vectors[k / 16] = found;
#endif
        }
#if HAS_COUNTERS
#pragma unroll 8
        for (uint k = 0; k < size; ++k) ++counters[slots.items[k]];
#else
        uint own[BLOCK];
        uint kept = 0;
        for (uint k = 0; k < size; ++k) {
            own[kept] = slots.items[k];
            kept += slots.items[k] - owned.x < owned.y - owned.x;
        }
        for (uint k = 0; k < kept; ++k) ++counts[own[k]];
#endif
    }

#if HAS_COUNTERS
    for (uint bin = 0; bin < bins; ++bin) {
        uint sum = 0;
        for (uint i = 0; i < copies; ++i) sum += counters[bin * copies + i];
        if (get_num_groups(0) == 1) {
            counts[bin] = sum;
        } else if (sum != 0) {
            atomic_add_ulong(counts + bin, sum);
        }
    }
#endif
    if (any_lane(outside) && flags != 0) *flags = ticket;
}
