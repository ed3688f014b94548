// The GPU shape of a compression: a group packs a tile's kept items in local memory while it looks back, and then
// writes them side by side. Those past `room_for` are only counted.

KERNEL(GROUP)
clave_compress(PARAMETERS, global ulong* board, const uint tiles, const ulong room_for, global VALUE_TYPE* out,
               const ulong out_at) {
    local clave_room room;
    local VALUE_TYPE kept[TILE];
    CLAIM_TILE(own);
    uint patience = PATIENCE, tile = own, total;
    clave_cell prefix = 0;
    do {
        VALUE_TYPE values[ROUNDS * RUN];
        const uint flags = clave_read_tile(ARGUMENTS, (ulong)tile * TILE, values);
        total = clave_scan_runs(values, flags, &room);
        if (get_local_id(0) == 0 && tiles > 1) clave_post(board, tile, total);  // later tiles need not wait
#pragma unroll
        for (int round = 0; round < ROUNDS; ++round) {
            uint place = RUN_START(round) == 0 ? 0 : RUNS_BEFORE(round);
#pragma unroll
            for (int k = round * RUN; k < (round + 1) * RUN; ++k) {
                if (FLAG(k)) kept[place++] = values[k];
            }
        }
        tile = clave_look_back(board, tiles, tile, own, total, 0, &patience, &prefix, &room.lookout);
    } while (tile != NO_TILE);

    if (own == tiles - 1 && get_local_id(0) == 0) board[LENGTH_WORD] = (ulong)prefix + total;
    const int length = min((ulong)total, room_for - min((ulong)prefix, room_for));
    // Each warp starts on a line, so that only the tile's two ends write part of one.
    const int lead = (out_at + prefix) % 32;
    out += out_at + prefix;
#pragma unroll 4
    for (int k = (int)get_local_id(0) - lead; k < length; k += GROUP) {
        if (k >= 0) out[k] = kept[k];
    }
}
