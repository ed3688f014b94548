// The CPU shape of a reduction: a group is one work-item, which takes `share` tasks in turn. It climbs the tree
// as a binary counter counts: `pending[level]` waits for its partner while that bit of the count is set.

#if ACROSS

// A task is one segment of a strip of ROOM vectors of outputs, which is read row by row.
#define STRIP (ROOM * WIDTH)
#define LEVELS (KEEPS_ORDER ? 10 : 1)  // for 512 rows

KERNEL(1) clave_reduce(PARAMETERS) {
    ALIASES
    clave_vector pending[LEVELS][ROOM];
    const ulong strips_a_row = (COLUMNS + STRIP - 1) / STRIP;
    const ulong strips = outputs / COLUMNS * strips_a_row;
    const ulong first_task = (ulong)get_group_id(0) * share;
    for (ulong task = first_task; task < min(first_task + share, strips * segments); ++task) {
        const ulong segment = task / strips, strip = task % strips;
        const ulong left = strip % strips_a_row * STRIP;
        const ulong output = strip / strips_a_row * COLUMNS + left;
        // The last vector of a row ends with it, and may overlap the one before.
        const long last = (long)min((ulong)STRIP, COLUMNS - left) - WIDTH;
        const int vectors = (last + 2 * WIDTH - 1) / WIDTH;
        const uint size = min(segment_length, length - segment * segment_length);
        LOCATE_OUTPUT(output)

        for (uint row = 0; row < size; ++row) {
            LOCATE_ITEM(segment * segment_length + row)
            const bool is_last = row + 1 == size;
            // The last row meets all that waits; any other, the levels that its count carries over.
            const uint met = !KEEPS_ORDER ? row != 0 : (is_last ? row : row & ~(row + 1));
            const int level = KEEPS_ORDER && !is_last ? popcount(met) : 0;
            for (int v = 0; v < vectors; ++v) {
                const long j = min((long)v * WIDTH, last);
                clave_vector cell;
                READ_VECTOR(cell, j)
                for (int below = 0; met >> below != 0; ++below) {
                    if (met >> below & 1) cell = clave_combine_vectors(pending[below][v], cell);
                }
                if (is_last) {
                    WRITE_VECTOR(cell, segment * outputs + output + j)
                } else {
                    pending[level][v] = cell;
                }
            }
        }
    }
}

#else

// A task is one segment of one output. A pending vector's lanes each stand for a run of neighbours.
#define LEVELS 32

KERNEL(1) clave_reduce(PARAMETERS) {
    ALIASES
    clave_vector pending[LEVELS];
    clave_item pending_items[4];
    const ulong first_task = (ulong)get_group_id(0) * share;
    for (ulong task = first_task; task < min(first_task + share, outputs * segments); ++task) {
        const ulong segment = segments == 1 ? 0 : task / outputs, output = task - segment * outputs;
        const ulong begin = segment * segment_length;
        const uint size = min(segment_length, length - begin);
        const uint vectors = size / WIDTH, loose = size % WIDTH;
        LOCATE_OUTPUT(output)

        clave_vector running;
        for (uint v = 0; v < vectors; ++v) {
            LOCATE_ITEM(begin + v * WIDTH)
            clave_vector cell;
            if (ONE_ROW || row_left >= WIDTH) {
                READ_VECTOR(cell, 0)
            } else {
                clave_vector lanes;
#pragma unroll 1
                for (uint lane = 0; lane < WIDTH; ++lane) {
                    LOCATE_ITEM(begin + v * WIDTH + lane)
                    clave_item item;
                    READ_ITEM(item, 0)
                    SET_LANE(lanes, lane, item)
                }
                cell = lanes;
            }
#if KEEPS_ORDER
            int level = 0;
            for (; v >> level & 1; ++level) cell = clave_pair_up(pending[level], cell);
            pending[level] = cell;
#else
            running = v == 0 ? cell : clave_combine_vectors(running, cell);
#endif
        }

        // The rest of the tree is climbed from its right edge.
        clave_item total;
#pragma unroll 1
        for (uint k = 0; k < loose; ++k) {
            LOCATE_ITEM(begin + vectors * WIDTH + k)
            READ_ITEM(total, 0)
            const uint met = k + 1 == loose ? k : k & ~(k + 1);
            for (int below = 0; met >> below != 0; ++below) {
                if (met >> below & 1) total = clave_combine_items(pending_items[below], total);
            }
            pending_items[popcount(met)] = total;
        }
        const uint waiting = KEEPS_ORDER ? vectors : vectors != 0;
        for (int level = 0; waiting >> level != 0; ++level) {
            if (!(waiting >> level & 1)) continue;
            const clave_item earlier = clave_combine_lanes(KEEPS_ORDER ? pending[level] : running);
            total = loose == 0 && (waiting & ((1U << level) - 1)) == 0 ? earlier : clave_combine_items(earlier, total);
        }
        WRITE_ITEM(total, output * segments + segment)
    }
}

#endif
