// The GPU shape of a scan: a group loads a tile, looks back, and stores it. The host defines EXCLUSIVE, and
// ALIGNED where a run of the output is one vector.

#define PACK2(v) (JOIN(OUT_TYPE, 2))(v[0], v[1])
#define PACK4(v) (JOIN(OUT_TYPE, 4))(v[0], v[1], v[2], v[3])

KERNEL(GROUP)
clave_scan(PARAMETERS, global ulong* board, const uint tiles, const uint in_place, global OUT_TYPE* out,
           const ulong out_at RUN_KEYS_PARAMETERS) {
    local clave_room room;
    CLAIM_TILE(own);
    VALUE_TYPE values[ROUNDS * RUN];
    uint flags, patience = PATIENCE, tile = own;
    clave_cell prefix;
    do {
        flags = clave_read_tile(ARGUMENTS, (ulong)tile * TILE, values);
        const clave_cell total = clave_scan_runs(values, flags, &room);
        tile = clave_look_back(board, tiles, tile, own, total, in_place, &patience, &prefix, &room.lookout);
    } while (tile != NO_TILE);
    if (TOTALS_ONLY) return;

    out += out_at;
#if EXCLUSIVE
    const VALUE_TYPE initial = READ_ITEM((ulong)own * TILE).initial;
#endif
#if !HAS_FENCE
    barrier(CLK_GLOBAL_MEM_FENCE);  // in place, other work-items have read items that this one overwrites
#endif
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        const ulong start = (ulong)own * TILE + RUN_START(round);
        clave_cell earlier = RUNS_BEFORE(round);
        if (own != 0) earlier = RUN_START(round) == 0 ? prefix : clave_combine(prefix, earlier);

        // Each item joins the run before it joins the prefix, which may be far larger.
        clave_cell before = earlier;
        OUT_TYPE results[RUN];
#pragma unroll
        for (int k = 0; k < RUN; ++k) {
            const uint flag = FLAG(round * RUN + k);
            const clave_cell sum = CELL(values[round * RUN + k], popcount(flags >> round * RUN & ((2U << k) - 1)));
            const clave_cell through = round == 0 && start == 0 ? sum : clave_combine(earlier, sum);
#if FLAGS == KEY_FLAGS
            // There is a result only for each run, which the head of the next one writes.
            if (flag) run_keys[run_keys_at + through.heads - 1] = READ_ITEM(start + k).key;
            if (flag && start + k != 0) out[before.heads - 1] = TO_OUT(before.value);
            if (start + k == count - 1) {
                out[through.heads - 1] = TO_OUT(through.value);
                board[LENGTH_WORD] = through.heads;
            }
#else
            results[k] = TO_OUT(RESULT((round + k == 0 && start == 0) || (FLAGS != NO_FLAGS && flag), before, through));
#endif
            before = through;
        }
#if FLAGS != KEY_FLAGS
#if ALIGNED && RUN > 1
        if (start + RUN <= count) {
            *(global JOIN(OUT_TYPE, RUN)*)(out + start) = JOIN(PACK, RUN)(results);
            continue;
        }
#endif
#pragma unroll
        for (int k = 0; k < RUN; ++k) {
            if (start + k < count) out[start + k] = results[k];
        }
#endif
    }
}
