// A few groups for each compute unit take tiles in turn. A work-item loads IN_FLIGHT vectors before it counts
// any. A group counts in local memory, where neighbouring work-items have their own copies of a counter in
// different banks, so that speed does not depend on how the items are spread; it adds its counts to the
// result at the end. Where the bins do not fit there, a work-item adds each run of one bin straight to the
// result.

#define TILE (GROUP * IN_FLIGHT * WIDTH)
#define FOR_SLOTS(k) _Pragma("unroll") for (int k = 0; k < IN_FLIGHT; ++k)

#if HAS_COUNTERS
#define COUNT(bin) atomic_inc(own + ((bin) << copy_bits))
#else
ALWAYS_INLINE void clave_add_run(global ulong* const counts, const uint bins, const uint2 run) {
    if (run.x != bins && run.y != 0) atomic_add_ulong(counts + run.x, run.y);
}
// A run is its bin and its length.
#define COUNT(bin)                                                                          \
    (outside |= (bin) == bins, (bin) != run.x ? clave_add_run(counts, bins, run) : (void)0, \
     run = (uint2)((bin), (bin) == run.x ? run.y + 1 : 1))
#endif

KERNEL(GROUP) clave_count(COUNT_PARAMETERS) {
    const uint id = get_local_id(0);
    global ulong* const counts = buffer + start;
    bool outside = false;
#if HAS_COUNTERS
    const uint copies = 1u << copy_bits;
    local uint* const own = counters + (id & (copies - 1));
    for (uint i = id; i < (bins + 1) * copies; i += GROUP) counters[i] = 0;
#if HAS_TABLE
    for (uint i = id; i <= bins; i += GROUP) table[i] = clave_edge(EDGE_ARGUMENTS, i);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    uint2 run = 0;
#endif

    const ulong tiled = count - count % TILE;
    for (ulong i = get_group_id(0) * TILE + id * WIDTH; i < tiled; i += get_num_groups(0) * TILE) {
        MANY(VALUE_TYPE) items[IN_FLIGHT];
        FOR_SLOTS(k) items[k] = READ_VECTOR(i + k * GROUP * WIDTH).value;
        FOR_SLOTS(k) {
            const MANY(uint) found = clave_bins(BIN_ARGUMENTS, TO(ITEM, items[k]));
            EACH(COUNT, found);
        }
    }
    for (ulong i = tiled + get_global_id(0); i < count; i += get_global_size(0)) {
        const MANY(uint) found = clave_bins(BIN_ARGUMENTS, (MANY(ITEM))((ITEM)READ_ITEM(i).value));
#if WIDTH == 1
        COUNT(found);
#else
        COUNT(found.s0);
#endif
    }

#if HAS_COUNTERS
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = id; bin <= bins; bin += GROUP) {
        uint sum = 0;
        // Each work-item starts at another copy, and so in another bank.
        for (uint i = 0; i < copies; ++i) sum += counters[bin * copies + ((id + i) & (copies - 1))];
        if (bin == bins) {
            outside = sum != 0;
        } else if (get_num_groups(0) == 1) {
            counts[bin] = sum;
        } else if (sum != 0) {
            atomic_add_ulong(counts + bin, sum);
        }
    }
#else
    clave_add_run(counts, bins, run);
#endif
    if (outside && flags != 0) *flags = ticket;
}
