// The CPU shape of a scan. A work-item totals a tile, which brings it into the cache, looks back, and scans it from
// there, so memory is read once. Tiles are handed out by ticket, since a driver gives each core a far-apart range
// of groups. With IN_LANES, a built-in operation works on 16 items at a time.

#if IN_LANES
typedef JOIN(VALUE_TYPE, 16) clave_lanes;
#define LANE_NUMBERS ((JOIN(MASK, 16))(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#define JOIN_HALVES(half_width, last_of_lower) \
    v = (LANE_NUMBERS & (MASK)half_width) != (MASK)0 ? clave_operate_lanes(v.last_of_lower, v) : v

ALWAYS_INLINE clave_lanes clave_scan_lanes(clave_lanes v) {
    JOIN_HALVES(1, s0022446688aaccee);
    JOIN_HALVES(2, s111155559999dddd);
    JOIN_HALVES(4, s33333333bbbbbbbb);
    JOIN_HALVES(8, s7777777777777777);
    return v;
}
#endif

// Of a whole tile.
ALWAYS_INLINE clave_cell clave_total(PARAMETERS, const ulong first) {
#if IN_LANES
    clave_lanes sums = READ_VECTOR(first).value;
    for (ulong i = first + 16; i < first + TILE; i += 16) sums = clave_operate_lanes(sums, READ_VECTOR(i).value);
    return CELL(clave_scan_lanes(sums).sf, 0);
#else
    clave_item item = READ_ITEM(first);
    clave_cell sum = CELL(item.value, FLAG_OF(item, ITEM_BEFORE(first, item), first));
    for (ulong i = first + 1; i < first + TILE; ++i) {
        const clave_item previous = item;
        item = READ_ITEM(i);
        sum = clave_combine(sum, CELL(item.value, FLAG_OF(item, previous, i)));
    }
    return sum;
#endif
}

KERNEL(1)
clave_scan(PARAMETERS, global ulong* board, const uint tiles, const uint in_place, global VALUE_TYPE* out,
           const ulong out_at RUN_KEYS_PARAMETERS) {
    local clave_lookout room;
    const uint own = tiles == 1 ? 0 : TILE_OF(atomic_inc((global uint*)(board + TICKET_WORD)));
    const ulong first = (ulong)own * TILE, stop = min(first + TILE, count);
    clave_item item = READ_ITEM(first);
    clave_cell prefix = CELL(item.value, 0);
    for (uint patience = PATIENCE, tile = own; tile != NO_TILE;) {
        // Nothing reads the last tile's total.
        const clave_cell total = tile == tiles - 1 ? prefix : clave_total(ARGUMENTS, (ulong)tile * TILE);
        tile = clave_look_back(board, tiles, tile, own, total, in_place, &patience, &prefix, &room);
    }

    out += out_at;
#if EXCLUSIVE
    const VALUE_TYPE initial = item.initial;
#endif
    // Each item joins the tile's sum before it joins the prefix, which may be far larger.
    clave_cell before = prefix, sum = prefix;
    ulong i = first;
#if IN_LANES
    for (clave_lanes last = prefix.value, sums = last; i + 16 <= stop; i += 16) {
        const clave_lanes scanned = clave_scan_lanes(READ_VECTOR(i).value);
        sums = i == first ? scanned : clave_operate_lanes(sums.sffffffffffffffff, scanned);
        const clave_lanes through = own == 0 ? sums : clave_operate_lanes((clave_lanes)prefix.value, sums);
#if EXCLUSIVE
        clave_lanes results = through.s00123456789abcde;
        results.s0 = last.sf;
        results = clave_operate_lanes((clave_lanes)initial, results);
        if (i == 0) results.s0 = initial;
#else
        const clave_lanes results = through;
#endif
#if STREAMS
        store_streaming(results, (global clave_lanes*)(out + i));
#else
        store_unaligned(VALUE_TYPE, 16, results, out + i);
#endif
        last = through;
        sum.value = sums.sf;
        before.value = through.sf;
    }
    finish_streaming();
#endif
    for (item = ITEM_BEFORE(i, item); i < stop; ++i) {
        const clave_item previous = item;
        item = READ_ITEM(i);
        const uint flag = FLAG_OF(item, previous, i);
        sum = i == first ? CELL(item.value, flag) : clave_combine(sum, CELL(item.value, flag));
        const clave_cell through = own == 0 ? sum : clave_combine(prefix, sum);
#if FLAGS == KEY_FLAGS
        WRITE_RUN_ENDS(i, flag, before, through)
#else
        out[i] = RESULT(i == 0 || flag, before, through);
#endif
        before = through;
    }
}
