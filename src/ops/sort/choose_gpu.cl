// The GPU shape of `top_k`: a radix select on a chunk that stays in registers. From the highest digit down, the group
// counts the keys that share the digits found so far, and so finds the next digit of the last key that it wants. The
// host defines GROUP (at least DIGITS) and ITEMS.

#define TILE (GROUP * ITEMS)
#define PADDED(place) ((place) + (place) / 32)  // against conflicts between banks
#if HAS_PTX
#define EACH_ITEM _Pragma("unroll") for (uint k = 0; k < ITEMS; ++k)
#else
#define EACH_ITEM for (uint k = 0; k < ITEMS; ++k)
#endif

KERNEL(GROUP)
choose(CHOICE_PARAMETERS) {
    local union {
        bits keys[PADDED(TILE)];
        uint chosen[TILE];
    } staged;
    local uint counts[DIGITS], sums[GROUP_SCAN_CELLS], found[3];
    LOCATE_CHUNK
    const uint id = get_local_id(0);

    // Each work-item gets neighbours, so that one scan ranks them all. Places past the end lose every tie.
    bits held[ITEMS];
    EACH_ITEM held[k] = keys[min(k * GROUP + id, size - 1)];
    EACH_ITEM staged.keys[PADDED(k * GROUP + id)] = k * GROUP + id < size ? ordered(held[k], flip) : LAST_KEY;
    if (id < DIGITS) counts[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM held[k] = staged.keys[PADDED(id * ITEMS + k)];

    // All keys below `least` are chosen, and the first `open` of those from it to `least + spread`.
    bits least = 0, spread = LAST_KEY;
    uint open = wanted, shift = PASSES * DIGIT_BITS, tied;
    do {
        shift -= DIGIT_BITS;
        EACH_ITEM if (held[k] - least <= spread) atomic_inc(&counts[(uint)(held[k] >> shift) & (DIGITS - 1)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint own = id < DIGITS ? counts[id] : 0;
        if (id < DIGITS) counts[id] = 0;
        const uint scanned = clave_group_scan(own, sums), before = id == 0 ? 0 : scanned;
        if (before < open && open <= before + own) found[0] = id, found[1] = open - before, found[2] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        least |= (bits)found[0] << shift;
        spread = ((bits)1 << shift) - 1;
        open = found[1];
        tied = found[2];
    } while (shift != 0 && tied != open);

    // The low half counts the keys below, and the high half the ties.
    uint own = 0;
    EACH_ITEM own += held[k] < least ? 1 : (held[k] - least <= spread ? 1 << 16 : 0);
    const uint scanned = clave_group_scan(own, sums), before = id == 0 ? 0 : scanned;
    uint ties_left = sub_sat(open, before >> 16), next = (before & 0xFFFF) + open - ties_left;
    if (own != 0) {
        EACH_ITEM {
            const bool takes_tie = held[k] - least <= spread && ties_left != 0;
            if (held[k] < least || takes_tie) staged.chosen[next++] = id * ITEMS + k;
            ties_left -= takes_tie;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = id; i < wanted; i += GROUP) WRITE_CHOSEN(i, staged.chosen[i]);
}
