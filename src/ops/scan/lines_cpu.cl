// The CPU shape of a scan along an axis. A work-item takes `across` outer indices. It goes along a row in runs, whose
// own sums do not wait for each other, or down a strip of LANES columns, whose sums stay in the cache. The host defines
// VECTORS where a run has a vector type.

// RUN items that are next to each other in memory.
#define READ_RUN(items, place)                                \
    _Pragma("unroll") for (int k = 0; k < RUN; k += WIDTH) {  \
        const clave_vector vector = READ_VECTOR((place) + k); \
        UNPACK(items + k, vector)                             \
    }
#if VECTORS
#define STORE_RUN(results, place) \
    if (!totals_only) store_unaligned(OUT_TYPE, RUN, TO_OUTS(load_private(VALUE_TYPE, RUN, results)), out + (place));
#else
#define STORE_RUN(results, place) \
    if (!totals_only) _Pragma("unroll") for (int k = 0; k < RUN; ++k) out[(place) + k] = TO_OUT(results[k]);
#endif

// Each item joins its part's sum before it joins the prefix, which may be far larger.
#define WITH_PREFIX(prefix, cell) (has_prefix ? clave_combine(prefix, cell) : (cell))

KERNEL(1)
clave_scan_lines(PARAMETERS, LINE_PARAMETERS) {
    const ulong part = get_group_id(0) / blocks, block = get_group_id(0) % blocks, strips = (INNER + LANES - 1) / LANES;
    const ulong begin = part * part_length, end = min(begin + part_length, length);
    const ulong first_outer = block / strips * across, first_column = block % strips * LANES;
    const bool has_prefix = part != 0 && !totals_only;
    const clave_item filler = READ_ITEM((first_outer * length + begin) * INNER + first_column);
#if EXCLUSIVE
    const VALUE_TYPE initial = filler.initial;
#endif
    out += out_at;

    for (ulong o = first_outer; o < min(first_outer + across, outer); ++o) {
        clave_item items[RUN];
        VALUE_TYPE results[RUN];
#if ROWS
        clave_cell prefix = CELL(filler.value, 0);
        if (has_prefix) prefix.value = totals[TOTAL_AT(o, part - 1, 0)];
        clave_cell sum = prefix, before = prefix;
        ulong i = begin;
        for (; i + RUN <= end; i += RUN) {
            READ_RUN(items, o * length + i)
            const clave_cell earlier = i == begin ? prefix : WITH_PREFIX(prefix, sum);
            clave_cell own = CELL_OF(items[0]);
#pragma unroll
            for (int k = 0; k < RUN; ++k) {
                if (k != 0) own = clave_combine(own, CELL_OF(items[k]));
                const clave_cell through = i == begin && !has_prefix ? own : clave_combine(earlier, own);
                results[k] = RESULT(i + k == 0 | FLAG_OF(items[k], filler, 0), before, through);
                before = through;
            }
            STORE_RUN(results, o * length + i)
            sum = i == begin ? own : clave_combine(sum, own);
        }
        for (; i < end; ++i) {  // only in the last part, whose total is never asked for
            const clave_item item = READ_ITEM(o * length + i);
            const clave_cell through = i == 0 ? CELL_OF(item) : clave_combine(before, CELL_OF(item));
            out[o * length + i] = TO_OUT(RESULT(i == 0 | FLAG_OF(item, filler, 0), before, through));
            before = through;
        }
        if (totals_only) STORE_TOTAL(TOTAL_AT(o, part, 0), sum);
#else
        clave_cell prefixes[LANES], sums[LANES];
        const ulong width = min(columns - first_column, (ulong)LANES);
#define STEP(item, c, is_first)                                                                     \
    {                                                                                               \
        const clave_cell before = is_first ? prefixes[c] : WITH_PREFIX(prefixes[c], sums[c]);       \
        sums[c] = is_first ? CELL_OF(item) : clave_combine(sums[c], CELL_OF(item));                 \
        const clave_cell through = WITH_PREFIX(prefixes[c], sums[c]);                               \
        result = RESULT((is_first && !has_prefix) | FLAG_OF(item, filler, 0), before, through);     \
    }
        ulong place = (o * length + begin) * columns + first_column;
        VALUE_TYPE result;
        for (ulong c = 0; c < width; ++c) {
            prefixes[c] = CELL(filler.value, 0);
            if (has_prefix) prefixes[c].value = totals[TOTAL_AT(o, part - 1, first_column + c)];
            const clave_item item = READ_ITEM(place + c);
            STEP(item, c, true)
            if (!totals_only) out[place + c] = TO_OUT(result);
        }
        for (ulong i = begin + 1; i < end; ++i) {
            place += columns;
            ulong c = 0;
            for (; c + RUN <= width; c += RUN) {
                READ_RUN(items, place + c)
#pragma unroll
                for (int k = 0; k < RUN; ++k) {
                    STEP(items[k], c + k, false)
                    results[k] = result;
                }
                STORE_RUN(results, place + c)
            }
            for (; c < width; ++c) {
                const clave_item item = READ_ITEM(place + c);
                STEP(item, c, false)
                if (!totals_only) out[place + c] = TO_OUT(result);
            }
        }
        for (ulong c = 0; totals_only && c < width; ++c) STORE_TOTAL(TOTAL_AT(o, part, first_column + c), sums[c]);
#endif
    }
}
