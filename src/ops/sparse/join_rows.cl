// Finishes the rows that span tiles, in a fixed order. Each work-item looks at one tile, and adds up the
// parts of a row that began earlier and ends there. On a GPU the whole group helps with a row of more than
// LONG tiles. Two such rows end more than LONG tiles apart, so each LONG work-items need only one slot to ask
// for that.

#define LONG 32
#define SLOTS ((GROUP + LONG - 1) / LONG)

ALWAYS_INLINE SUM sum_parts(global const SUM* restrict parts, ulong i, const ulong stop,
                             const uint stride) {
    SUMS(4) sums = 0;
    for (; i + 3 * stride < stop; i += 4 * stride)
        sums += (SUMS(4))(parts[i], parts[i + stride], parts[i + 2 * stride], parts[i + 3 * stride]);
    for (; i < stop; i += stride) ITEM0(sums) += parts[i];
    return add_lanes4(sums);
}

KERNEL(GROUP) join_rows(PRODUCT_PARAMETERS) {
    const ulong index = get_global_id(0);
    ulong row = 0, first = index;
    if (index < tiles) {
        const Tile tile = find_tile(index, places, tile_rows);
        row = tile.first_row;
        if (row < tile.last_row) first = (offsets[row] + row) / STEP;
    }

#if GROUP > 1
    local ulong asked_from[SLOTS], asked_to[SLOTS];
    local SUM shares[SLOTS][GROUP];
    const uint id = get_local_id(0);
    const bool is_long = index - first > LONG;
    if (id < SLOTS) asked_from[id] = asked_to[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_long) asked_from[id / LONG] = first, asked_to[id / LONG] = index;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = 0; s < SLOTS; ++s) shares[s][id] = sum_parts(parts, asked_from[s] + id, asked_to[s], GROUP);
    barrier(CLK_LOCAL_MEM_FENCE);
    SUM sum = is_long ? (SUM)0 : sum_parts(parts, first, index, 1);
    for (uint k = 0; k < (is_long ? GROUP : 0); ++k) sum += shares[id / LONG][k];
#else
    const SUM sum = sum_parts(parts, first, index, 1);
#endif
    if (first < index) write_row(Y(row), VALUE_OF(alpha), sum + parts[tiles + index], VALUE_OF(beta));
}
