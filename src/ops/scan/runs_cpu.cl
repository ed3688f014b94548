// The CPU shape of reduce_by_key. A work-item reduces a tile's runs in the cache, with no branch that the data
// decides, looks back for the start of its first run, and copies them out. Tiles go by ticket, as a scan's do.

KERNEL(1)
clave_scan(PARAMETERS, global ulong* board, const uint tiles, const uint in_place, global OUT_TYPE* out,
           const ulong out_at RUN_KEYS_PARAMETERS) {
    local clave_lookout room;
    // Each run's key, and the value of the run that ends before it.
    KEY_TYPE keys[TILE];
    VALUE_TYPE ended[TILE];
    const uint own = NEXT_TICKET();
    clave_cell total, prefix;
    bool starts_run;
    for (uint patience = PATIENCE, tile = own; tile != NO_TILE;) {
        ulong i = (ulong)tile * TILE;
        const ulong stop = min(i + TILE, count);
        clave_item previous = READ_ITEM(i);
        starts_run = FLAG_OF(previous, ITEM_BEFORE(i, previous), i);
        keys[0] = previous.key;
        VALUE_TYPE sum = previous.value;
        ulong heads = starts_run;
        for (++i; i < stop; ++i) {
            const clave_item item = READ_ITEM(i);
            const bool is_head = clave_differ(previous.key, item.key);
            keys[heads] = item.key;
            ended[heads] = sum;
            heads += is_head;
            sum = clave_choose(is_head, item.value, clave_operate(sum, item.value));
            previous = item;
        }
        total = CELL(sum, heads);
        tile = clave_look_back(board, tiles, tile, own, total, 0, &patience, &prefix, &room);
    }

    const ulong before = own == 0 ? 0 : prefix.heads;
    out += out_at + before;
    if (own != 0 && total.heads != 0)
        out[-1] = TO_OUT(starts_run ? prefix.value : clave_operate(prefix.value, ended[0]));
    for (ulong k = 1; k < total.heads; ++k) out[k - 1] = TO_OUT(ended[k]);
    for (ulong k = 0; k < total.heads; ++k) run_keys[run_keys_at + before + k] = keys[k];
    if (own == tiles - 1) {
        out[(long)total.heads - 1] = TO_OUT(own == 0 ? total.value : clave_combine(prefix, total).value);
        board[LENGTH_WORD] = before + total.heads;
    }
}
