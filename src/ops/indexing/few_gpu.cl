// A scatter of up to 1024 indices in one launch. Each group reads them all, so none needs another's check, and
// takes SHARE words. The indices lie in 32 blocks of 32, and the group first marks the blocks that name each word's
// row. The last position for a row then writes it, or the first adds all of its values in order.

#define BLOCK 32
#define FOR_LOCAL(i, total) for (uint i = get_local_id(0); i < (total); i += GROUP)

KERNEL(GROUP) clave_move(MOVE_PARAMETERS) {
    local uint rows[BLOCK * BLOCK];
    local uint named_in[SHARE];
    local uint refused;
    if (get_local_id(0) == 0) refused = 0;
    FOR_LOCAL(i, SHARE) named_in[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The last block is filled with a number that is no row.
    const uint blocks = (count - 1) / BLOCK + 1;
    bool bad = false;
#pragma unroll 4
    FOR_LOCAL(j, blocks * BLOCK) {
        const ulong row = ROW_AT(min((ulong)j, count - 1));
        bad |= row >= length;
        rows[j] = j < count ? (uint)row : UINT_MAX;
    }
    if (bad) atomic_or(&refused, 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint width = WORDS;
    const uint first = get_group_id(0) * SHARE;
    const uint own = min((uint)count * width - first, (uint)SHARE);
    FOR_LOCAL(pair, blocks * SHARE) {
        const uint i = pair % SHARE, block = pair / SHARE;
        const uint row = rows[(first + min(i, own - 1)) / width];
        uint matches = 0;
#pragma unroll
        for (uint j = 0; j < BLOCK; ++j) matches |= rows[block * BLOCK + j] == row;
        if (matches != 0) atomic_or(named_in + i, 1u << block);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_LOCAL(i, refused ? 0 : own) {
        const uint position = (first + i) / width, column = (first + i) % width;
        const uint row = rows[position];
        const clave_entry entry = LOOK_UP(first + i);
        global WORD* const place = buffer + PLACE(row, column, entry);
#if ADDS
#define LOWEST(bits) popcount(((bits) - 1) & ~(bits))
        uint ahead = named_in[i];
        uint leader = LOWEST(ahead) * BLOCK;
        while (rows[leader] != row) ++leader;
        if (leader != position) continue;
        WORD sum = *place;
        for (; ahead != 0; ahead &= ahead - 1) {
            // The loads come first, so that they overlap. Adding -0 changes nothing.
            const uint from = LOWEST(ahead) * BLOCK;
            WORD terms[BLOCK];
#pragma unroll
            for (uint j = 0; j < BLOCK; ++j)
                terms[j] = rows[from + j] == row ? LOOK_UP((from + j) * width + column).value : -0.0f;
#pragma unroll
            for (uint j = 0; j < BLOCK; ++j) sum += terms[j];
        }
        *place = sum;
#else
        uint last = (31 - clz(named_in[i])) * BLOCK + BLOCK - 1;
        while (rows[last] != row) --last;
        if (last == position) *place = entry.value;
#endif
    }
    if (bad) flags[BAD] = ticket;
}
