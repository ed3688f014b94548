// Sums over small windows. A group reads the items for a TILE of results into local memory, each once. A work-item
// then adds up a STRIP of vectors, whose windows overlap and so share their reads; in a lone row they lie far apart.
// On a CPU the group is one work-item. Each sum takes its weights in the same order, whatever the tile.

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define FOR(i, first, end, step) _Pragma("unroll 1") for (int i = (first); i < (end); i += (step))

#if WIDTH == 1
#define VECTOR_AT(place) (*(place))
#elif defined(unaligned)
#define VECTOR_AT(place) unaligned(local const, PART, PARTS_IN_VECTOR, place)
#else
#define VECTOR_AT(place) JOIN(vload, PARTS_IN_VECTOR)(0, (local const PART*)(place))
#endif

#define HAS_NAN(parts, value) (JOIN(add_lanes, parts)((value) != (value)) != 0)
#define APART (TILE_X / STRIP_X)
#define STRIPS_X (APART / WIDTH)
#define STRIPS_Y (TILE_Y / STRIP_Y)
#define FOR_STRIP(z, y, x) EACH(z, STRIP_Z) EACH(y, STRIP_Y) EACH(x, STRIP_X)

// A GPU's work-item goes down one of SIDE columns, and has all its reads in flight at once. Within the array those are
// evenly apart. It reads an item even for a zero, since under a condition each address would be worked out anew.
#define SIDE (TILE_X < GROUP ? TILE_X : GROUP)
#define FILL_COLUMNS(is_inner)                                                                            \
    EACH(across, TILE_X / SIDE) {                                                                         \
        const int column = id % SIDE + across * SIDE;                                                     \
        const POSITION x = clave_source(left + column, items_x);                                          \
        EACH(down, (READ_Y * SIDE + GROUP - 1) / GROUP) {                                                 \
            const int row = id / SIDE + down * (GROUP / SIDE);                                            \
            if (row >= READ_Y) continue;                                                                  \
            const POSITION y = is_inner ? 0 : clave_source(top + row, items_y);                           \
            const long read_y = is_inner ? (long)(top + (int)(id / SIDE)) + down * (GROUP / SIDE) : max(y, (POSITION)0); \
            EACH(layer, READ_Z) {                                                                         \
                const POSITION z = is_inner ? 0 : clave_source(front + layer, items_z);                   \
                const long read_z = is_inner ? (long)front + layer : max(z, (POSITION)0);                 \
                const clave_item item = READ(1)(LOADS, batch, PLACE(read_z, read_y, max(x, (POSITION)0))); \
                tile[(layer * READ_Y + row) * READ_X + column] = BOUNDARY != 0 || (z | y | x) >= 0 ? item : 0; \
            }                                                                                             \
        }                                                                                                 \
    }

// The columns beyond those.
#define FRINGE (READ_X - TILE_X)
#define FRINGE_TURNS ((READ_Z * READ_Y * FRINGE + GROUP - 1) / GROUP)
#define WITH_FRINGE_ITEM(turn, use)                                                                   \
    if (id + (turn) * GROUP < READ_Z * READ_Y * FRINGE) {                                             \
        const uint row = (id + (turn) * GROUP) / FRINGE, column = TILE_X + (id + (turn) * GROUP) % FRINGE; \
        const POSITION z = clave_source(front + (int)(row / READ_Y), items_z);                        \
        const POSITION y = clave_source(top + (int)(row % READ_Y), items_y);                          \
        const POSITION x = clave_source(left + (int)column, items_x);                                 \
        use;                                                                                          \
    }

KERNEL(GROUP)
clave_convolve(PARAMETERS, OWN_PARAMETERS) {
    local clave_vector room[READ_Z * READ_Y * READ_X / WIDTH];
    local clave_item* const tile = (local clave_item*)room;
    const uint id = get_local_id(0) % GROUP;
    const POSITION depth = results_z, height = results_y, width = results_x;
    const POSITION tiles_x = (width + TILE_X - 1) / TILE_X, tiles_y = (height + TILE_Y - 1) / TILE_Y;
    const POSITION tiles_z = (depth + TILE_Z - 1) / TILE_Z, number = get_group_id(0);
    const POSITION line = number / tiles_x, layer = RANK > 1 ? line / tiles_y : line, batch = RANK > 2 ? layer / tiles_z : layer;
    const POSITION first_x = (number - line * tiles_x) * TILE_X, first_y = (line - layer * tiles_y) * TILE_Y;
    const POSITION first_z = (layer - batch * tiles_z) * TILE_Z;
    const POSITION front = first_z - (POSITION)before_z, top = first_y - (POSITION)before_y, left = first_x - (POSITION)before_x;
    weights += weights_at;

#if GPU_SHAPE
#if FRINGE_TURNS > 0 && FRINGE_TURNS <= 4
    clave_item fringe[FRINGE_TURNS];
    EACH(turn, FRINGE_TURNS) WITH_FRINGE_ITEM(turn, fringe[turn] = ITEM_AT(z, y, x))
#endif
    if (front >= 0 && front + READ_Z <= (POSITION)items_z && top >= 0 && top + READ_Y <= (POSITION)items_y) {
        FILL_COLUMNS(true)
    } else {
        FILL_COLUMNS(false)
    }
#if FRINGE_TURNS > 4
    FOR(turn, 0, FRINGE_TURNS, 1) WITH_FRINGE_ITEM(turn, tile[row * READ_X + column] = ITEM_AT(z, y, x))
#elif FRINGE_TURNS > 0
    EACH(turn, FRINGE_TURNS) WITH_FRINGE_ITEM(turn, tile[row * READ_X + column] = fringe[turn])
#endif
#else
    FOR(row, 0, READ_Z * READ_Y, 1) {
        const POSITION z = clave_source(front + row / READ_Y, items_z), y = clave_source(top + row % READ_Y, items_y);
        FOR(column, 0, READ_X, WIDTH) {
            local clave_item* const place = tile + row * READ_X + column;
            if ((z | y) >= 0 && left + column >= 0 && left + column + WIDTH <= (POSITION)items_x) {
                *(local clave_vector*)place = READ(WIDTH)(LOADS, batch, PLACE(z, y, left + column));
                continue;
            }
            *(local clave_vector*)place = 0;
            FOR(t, 0, min((POSITION)WIDTH, width + WINDOW_X - 1 - first_x - column), 1) {
                const POSITION x = clave_source(left + column + t, items_x);
                place[t] = ITEM_AT(z, y, x);
            }
        }
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    // A NaN may then come of a zero that stands for no item.
    const bool has_zeros = IS_INEXACT && BOUNDARY == 0 &&
                           ((front | top | left) < 0 || front + READ_Z > (POSITION)items_z || top + READ_Y > (POSITION)items_y ||
                            left + READ_X > (POSITION)items_x);
    FOR(strip, id, TILE_Z / STRIP_Z * STRIPS_Y * STRIPS_X, GROUP) {
        const int own_x = (uint)strip % STRIPS_X * WIDTH, own_y = (uint)strip / STRIPS_X % STRIPS_Y * STRIP_Y;
        const int own_z = (uint)strip / STRIPS_X / STRIPS_Y * STRIP_Z;
        // How many results there are from its first on.
        const POSITION more_z = depth - first_z - own_z, more_y = height - first_y - own_y, more_x = width - first_x - own_x;
        if (more_z <= 0 || more_y <= 0 || more_x <= 0) continue;
        local const clave_item* const corner = tile + (own_z * READ_Y + own_y) * READ_X + own_x;
        clave_vector sums[STRIP_Z][STRIP_Y][STRIP_X];
        FOR_STRIP(z, y, x) sums[z][y][x] = 0;
#if WINDOW_Z * WINDOW_Y * WINDOW_X <= 32
        EACH(dx, WINDOW_X) {
#else
        FOR(dx, 0, WINDOW_X, 1) {
#endif
            EACH(z, STRIP_Z + WINDOW_Z - 1) EACH(y, STRIP_Y + WINDOW_Y - 1) EACH(x, STRIP_X) {
                const clave_vector items = VECTOR_AT(corner + (z * READ_Y + y) * READ_X + x * APART + dx);
                EACH(to_z, STRIP_Z) EACH(to_y, STRIP_Y) {
                    const int dz = z - to_z, dy = y - to_y;
                    if (dz < 0 || dz >= WINDOW_Z || dy < 0 || dy >= WINDOW_Y) continue;
                    sums[to_z][to_y][x] =
                        clave_add_vector_product(items, weights[WEIGHT_STEP * ((dz * WINDOW_Y + dy) * WINDOW_X + dx)], sums[to_z][to_y][x]);
                }
            }
        }
#define RESULT_PLACE(t) PLACE((long)(first_z + own_z) + z, (long)(first_y + own_y) + y, (long)(first_x + own_x) + x * APART + (t))
        clave_vector total = 0;
        if (has_zeros) FOR_STRIP(z, y, x) total += sums[z][y][x];
        if (!HAS_NAN(PARTS_IN_VECTOR, total) && more_z >= STRIP_Z && more_y >= STRIP_Y && more_x >= (STRIP_X - 1) * APART + WIDTH) {
            FOR_STRIP(z, y, x) WRITE(WIDTH)(STORES, batch, RESULT_PLACE(0), sums[z][y][x]);
            continue;
        }
        // A copy, so that `sums` stays in registers.
        clave_vector last[STRIP_Z][STRIP_Y][STRIP_X];
        FOR_STRIP(z, y, x) last[z][y][x] = sums[z][y][x];
        FOR(z, 0, min((POSITION)STRIP_Z, more_z), 1) FOR(y, 0, min((POSITION)STRIP_Y, more_y), 1) FOR(x, 0, STRIP_X, 1) {
            FOR(t, 0, clamp(more_x - x * APART, (POSITION)0, (POSITION)WIDTH), 1) {
                clave_item sum = ((const clave_item*)&last[z][y][x])[t];
                if (has_zeros && HAS_NAN(PARTS_IN_ITEM, sum)) {
                    sum = 0;
                    ADD_WINDOW(sum, first_z + own_z + z, first_y + own_y + y, first_x + own_x + x * APART + t, WINDOW_Z, WINDOW_Y, WINDOW_X)
                }
                WRITE(1)(STORES, batch, RESULT_PLACE(t), sum);
            }
        }
    }
}
