// The GPU shape of a scan along an axis. A `team` of work-items walks LANES lines in steps, in each of which a
// work-item takes RUN items of each line. Only the runs' totals pass through local memory, while the next step's
// loads are in flight. A vector lies along a row, or else across columns, where `across` teams interleave so that
// neighbours touch neighbouring memory. The host defines VECTORS where none straddles the end of a row, and ALIGNED
// where the output's are whole too.

#if ROWS
#define VECTOR RUN
#define DEPTH LANES
#define HELD(lane, k) [lane][k]
#define PLACE(d, at) (starts[d] + (at))
#define IS_INSIDE(d, v, at) (LINE(d) < lines & (at) + (v) < end)
#define LINE(lane) (first_line + (lane) * (GROUP / team) + slot)
#else
#define VECTOR LANES
#define DEPTH RUN
#define HELD(lane, k) [k][lane]
#define PLACE(d, at) (starts[0] + ((at) + (d)) * INNER)
#define IS_INSIDE(d, v, at) (LINE(0) < lines & (at) + (d) < end)
#define LINE(lane) (first_line + slot * LANES + (lane))
#endif
// Runs that are no vectors would each write a part of many lines, so they leave through local memory.
#define STAGES (ROWS && RUN > 1 && !ALIGNED)
#define START_OF(line) ((line) / INNER * (POSITION)length * INNER + (line) % INNER)
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define PACK2(v) (JOIN(OUT_TYPE, 2))(v[0], v[1])
#define PACK4(v) (JOIN(OUT_TYPE, 4))(v[0], v[1], v[2], v[3])

// A place outside gets the filler, so that a user's function sees only real values.
#if VECTORS
#define LOAD_STEP(items, at)                                                   \
    EACH(d, DEPTH) EACH(v, VECTOR / WIDTH) {                                   \
        EACH(w, WIDTH) items[d][v * WIDTH + w] = filler;                       \
        if (IS_INSIDE(d, 0, at)) {                                             \
            const clave_vector vector = READ_VECTOR(PLACE(d, at) + v * WIDTH); \
            UNPACK(items[d] + v * WIDTH, vector)                               \
        }                                                                      \
    }
#else
#define LOAD_STEP(items, at)                                                   \
    EACH(d, DEPTH) EACH(v, VECTOR) {                                           \
        items[d][v] = filler;                                                  \
        if (IS_INSIDE(d, v, at)) items[d][v] = READ_ITEM(PLACE(d, at) + v);    \
    }
#endif

KERNEL(GROUP)
clave_scan_lines(PARAMETERS, LINE_PARAMETERS) {
    local clave_cell room[2][LANES][GROUP];
#if STAGES
    local OUT_TYPE staged[LANES][GROUP * RUN];
#endif
    const uint id = get_local_id(0), apart = ROWS ? 1 : across;
    const uint member = id / apart & (team - 1), slot = id / (apart * team) * apart + (id & (apart - 1));
    const POSITION lines = outer * INNER, part = (POSITION)get_group_id(0) / (POSITION)blocks;
    const POSITION first_line = ((POSITION)get_group_id(0) - part * (POSITION)blocks) * (GROUP / team * LANES);
    const POSITION begin = part * part_length, end = min(begin + part_length, length), step = team * RUN;
    out += out_at;

    POSITION starts[LANES];
    EACH(lane, LANES) starts[lane] = START_OF(LINE(lane));
    const clave_item filler = READ_ITEM(START_OF(first_line) + begin * INNER);
#if EXCLUSIVE
    const VALUE_TYPE initial = filler.initial;
#endif
    const bool has_prefix = part != 0 && !totals_only;
    clave_cell prefixes[LANES], carries[LANES];
    EACH(lane, LANES) {
        clave_keep_stores();
        prefixes[lane] = carries[lane] = CELL(filler.value, 0);
        if (has_prefix && LINE(lane) < lines)
            prefixes[lane].value = totals[TOTAL_AT(LINE(lane) / INNER, part - 1, LINE(lane) % INNER)];
    }
    clave_item next[DEPTH][VECTOR];
    LOAD_STEP(next, begin + member * RUN)

    uint side = 0;
    for (POSITION first = begin; first < end; first += step) {
        const POSITION at = first + member * RUN;
        clave_cell cells[DEPTH][VECTOR], sums[LANES];
        uint flags = 0;
        EACH(lane, LANES) EACH(k, RUN) {
            flags |= FLAG_OF(next HELD(lane, k), filler, 0) << (lane * RUN + k);
            clave_keep_stores();
            const clave_cell own = CELL_OF(next HELD(lane, k));
            cells HELD(lane, k) = sums[lane] = k == 0 ? own : clave_combine(sums[lane], own);
        }
        LOAD_STEP(next, at + step)

        // Each write goes to the side that nothing has read since the last barrier.
        side ^= 1;
        EACH(lane, LANES) room[side][lane][id] = sums[lane];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);  // in place, others have read what this one is about to overwrite
        for (uint distance = 1; distance < team; distance *= 2) {
            EACH(lane, LANES) {
                if (member >= distance)
                    sums[lane] = clave_combine(room[side][lane][id - distance * apart], sums[lane]);
                room[side ^ 1][lane][id] = sums[lane];
            }
            side ^= 1;
            barrier(CLK_LOCAL_MEM_FENCE);
        }

        // Each item joins the smaller sums before it joins the larger.
        OUT_TYPE results[DEPTH][VECTOR];
        EACH(lane, LANES) {
            clave_cell earlier = carries[lane];
            if (member != 0) {
                const clave_cell in_step = room[side][lane][id - apart];
                earlier = first == begin ? in_step : clave_combine(earlier, in_step);
            }
            if (has_prefix) earlier = at == begin ? prefixes[lane] : clave_combine(prefixes[lane], earlier);
            const bool is_first = at == begin && !has_prefix;
            clave_cell before = earlier;
            EACH(k, RUN) {
                const clave_cell through = is_first ? cells HELD(lane, k) : clave_combine(earlier, cells HELD(lane, k));
                const bool starts_anew = (k == 0 && is_first) || (flags >> (lane * RUN + k) & 1);
                results HELD(lane, k) = TO_OUT(RESULT(starts_anew, before, through));
                before = through;
            }
            const clave_cell total = room[side][lane][id + (team - 1 - member) * apart];
            carries[lane] = first == begin ? total : clave_combine(carries[lane], total);
        }
#if STAGES
        EACH(lane, LANES) EACH(k, RUN) staged[lane][id * RUN + k] = results[lane][k];
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(lane, LANES) EACH(k, RUN) {
            const uint own = k * team + member;
            if (!totals_only && IS_INSIDE(lane, own, first))
                out[PLACE(lane, first) + own] = staged[lane][slot * step + own];
        }
#else
        if (!totals_only) {
            EACH(d, DEPTH) {
#if ALIGNED
                if (IS_INSIDE(d, 0, at))
                    *(global JOIN(OUT_TYPE, VECTOR)*)(out + PLACE(d, at)) = JOIN(PACK, VECTOR)(results[d]);
#else
                EACH(v, VECTOR) {
                    if (IS_INSIDE(d, v, at)) out[PLACE(d, at) + v] = results[d][v];
                }
#endif
            }
        }
#endif
    }
    EACH(lane, LANES) {
        if (totals_only && member == 0 && LINE(lane) < lines)
            STORE_TOTAL(TOTAL_AT(LINE(lane) / INNER, part, LINE(lane) % INNER), carries[lane]);
    }
}
