// The CPU shape of a compression. A work-item packs a tile's kept items in the cache, with no branch that the data
// decides, looks back, and copies them out. Those past `room_for` are only counted. Tiles go by ticket, as a scan's do.

KERNEL(1)
clave_compress(PARAMETERS, global ulong* board, const uint tiles, const ulong room_for, global VALUE_TYPE* out,
               const ulong out_at) {
    local clave_lookout room;
    VALUE_TYPE kept[TILE];
    const uint own = NEXT_TICKET();
    ulong total;
    clave_cell prefix = 0;
    for (uint patience = PATIENCE, tile = own; tile != NO_TILE;) {
        ulong i = (ulong)tile * TILE;
        const ulong stop = min(i + TILE, count);
        clave_item items[WIDTH + 1];
        items[0] = ITEM_BEFORE(i, READ_ITEM(i));
        total = 0;
        for (; WIDTH > 1 && i + WIDTH <= stop; i += WIDTH) {
            const clave_vector vector = READ_VECTOR(i);
            UNPACK(items + 1, vector)
#pragma unroll
            for (int k = 0; k < WIDTH; ++k) {
                kept[total] = items[k + 1].value;
                total += FLAG_OF(items[k + 1], items[k], i + k);
            }
            items[0] = items[WIDTH];
        }
        for (; i < stop; ++i) {
            items[1] = READ_ITEM(i);
            kept[total] = items[1].value;
            total += FLAG_OF(items[1], items[0], i);
            items[0] = items[1];
        }
        tile = clave_look_back(board, tiles, tile, own, total, 0, &patience, &prefix, &room);
    }

    if (own == tiles - 1) board[LENGTH_WORD] = prefix + total;
    const ulong length = min(total, room_for - min((ulong)prefix, room_for));
    out += out_at + prefix;
    ulong k = 0;
#if STREAMS
    for (; k < length && (out_at + prefix + k) % 16 != 0; ++k) out[k] = kept[k];
    for (; k + 16 <= length; k += 16)
        store_streaming(load_private(VALUE_TYPE, 16, kept + k), (global JOIN(VALUE_TYPE, 16)*)(out + k));
    finish_streaming();
#endif
    for (; k < length; ++k) out[k] = kept[k];
}
