// The CPU shape of a scan. A work-item totals a tile, which brings it into the cache, looks back, and scans it from
// there, so memory is read once. Tiles are handed out by ticket, since a driver gives each core a far-apart range
// of groups. With IN_LANES, a built-in operation works on 16 items at a time.

#if STREAMS
#define STORE_RESULTS(vector) store_streaming(TO_OUTS(vector), (global JOIN(OUT_TYPE, WIDTH)*)(out + i))
#else
#define STORE_RESULTS(vector) store_unaligned(OUT_TYPE, WIDTH, TO_OUTS(vector), out + i)
#endif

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

#define CELL_OF(item) CELL((item).value, FLAG_OF(item, item, 0))

// Of a whole tile.
ALWAYS_INLINE clave_cell clave_total(PARAMETERS, const ulong first) {
#if IN_LANES
    clave_lanes sums = READ_VECTOR(first).value;
    for (ulong i = first + 16; i < first + TILE; i += 16) sums = clave_operate_lanes(sums, READ_VECTOR(i).value);
    VALUE_TYPE total = clave_scan_lanes(sums).sf;
    // A lane has every 16th item, and can leave a float's range where no stretch of neighbours does.
    if (MAY_BE_SPOILT(total)) {
        for (ulong i = first; i < first + TILE; i += 16) {
            const VALUE_TYPE part = clave_scan_lanes(READ_VECTOR(i).value).sf;
            total = i == first ? part : clave_operate(total, part);
        }
    }
    return CELL(total, 0);
#else
    clave_cell sum;
    for (ulong i = first; i < first + TILE; i += WIDTH) {
        clave_item items[WIDTH];
        const clave_vector vector = READ_VECTOR(i);
        UNPACK(items, vector)
        clave_cell part = CELL_OF(items[0]);
#pragma unroll
        for (int k = 1; k < WIDTH; ++k) part = clave_combine(part, CELL_OF(items[k]));
        sum = i == first ? part : clave_combine(sum, part);
    }
    return sum;
#endif
}

KERNEL(1)
clave_scan(PARAMETERS, global ulong* board, const uint tiles, const uint in_place, global OUT_TYPE* out,
           const ulong out_at) {
    local clave_lookout room;
    const uint own = NEXT_TICKET();
    const ulong first = (ulong)own * TILE, stop = min(first + TILE, count);
    const clave_item start = READ_ITEM(first);
    clave_cell prefix = CELL(start.value, 0);
    for (uint patience = PATIENCE, tile = own; tile != NO_TILE;) {
        // Nothing reads the last tile's total.
        const clave_cell total = tile == tiles - 1 ? prefix : clave_total(ARGUMENTS, (ulong)tile * TILE);
        tile = clave_look_back(board, tiles, tile, own, total, in_place, &patience, &prefix, &room);
    }
    if (TOTALS_ONLY) return;

    out += out_at;
#if EXCLUSIVE
    const VALUE_TYPE initial = start.initial;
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
        STORE_RESULTS(results);
        last = through;
        sum.value = sums.sf;
        before.value = through.sf;
    }
#endif
#define STEP(item, index, result)                                                   \
    {                                                                               \
        sum = (index) == first ? CELL_OF(item) : clave_combine(sum, CELL_OF(item)); \
        const clave_cell through = own == 0 ? sum : clave_combine(prefix, sum);     \
        result = RESULT((index) == 0 | FLAG_OF(item, item, 0), before, through);    \
        before = through;                                                           \
    }
#if !IN_LANES && WIDTH > 1 && defined(MASK)
    for (; i + WIDTH <= stop; i += WIDTH) {
        clave_item items[WIDTH];
        VALUE_TYPE results[WIDTH];
        const clave_vector vector = READ_VECTOR(i);
        UNPACK(items, vector)
#pragma unroll
        for (int k = 0; k < WIDTH; ++k) STEP(items[k], i + k, results[k])
        STORE_RESULTS(load_private(VALUE_TYPE, WIDTH, results));
    }
#endif
    for (; i < stop; ++i) {
        const clave_item item = READ_ITEM(i);
        VALUE_TYPE result;
        STEP(item, i, result)
        out[i] = TO_OUT(result);
    }
    finish_streaming();
}
