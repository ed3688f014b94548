// Sums over small windows. A group reads the items for a TILE of results into local memory, each once. A work-item
// then adds up a STRIP of vectors, which lie below each other and so share their reads, or else along the only row.
// On a CPU the group is one work-item. Each sum takes its weights in the same order, whatever the tile.

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#if GPU_SHAPE
#define UNROLLED_ON_GPU EACH
#else
#define UNROLLED_ON_GPU(i, count) for (int i = 0; i < (count); ++i)
#endif
#if WINDOW_Z * WINDOW_Y * WINDOW_X <= 32
#define FOR_WEIGHTS EACH
#else
#define FOR_WEIGHTS(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); ++i)
#endif

#if WIDTH == 1
#define VECTOR_AT(place) (*(place))
#elif defined(unaligned)
#define VECTOR_AT(place) unaligned(local const, PART, PARTS_IN_VECTOR, place)
#else
#define VECTOR_AT(place) JOIN(vload, PARTS_IN_VECTOR)(0, (local const PART*)(place))
#endif

#define STRIP_Y (TILE_Y > 1)
#define STRIP_X (STRIP_Y ? 0 : TILE_X / STRIP)
#define ACROSS ((STRIP_Y ? TILE_X : STRIP_X) / WIDTH)
#define DOWN (STRIP_Y ? TILE_Y / STRIP : 1)

// So many columns of the tile. Where those divide the group, a work-item stays in one.
#define FILL(first_column, columns)                                                                   \
    UNROLLED_ON_GPU(turn, (READ_Z * READ_Y * ((columns) / WIDTH) + GROUP - 1) / GROUP) {           \
        const uint i = id + turn * GROUP;                                                             \
        if (i >= READ_Z * READ_Y * ((columns) / WIDTH)) continue;                                     \
        const uint row = i / ((columns) / WIDTH), column = first_column + i % ((columns) / WIDTH) * WIDTH; \
        const POSITION z = first_z + row / READ_Y, y = first_y + row % READ_Y, x = first_x + column;  \
        const bool has_row = z < depth + WINDOW_Z - 1 && y < height + WINDOW_Y - 1;                   \
        local clave_item* const place = tile + row * READ_X + column;                                 \
        clave_vector items = 0;                                                                       \
        if (has_row && x + WIDTH <= width + WINDOW_X - 1) {                                           \
            items = READ(WIDTH)(LOADS, batch, PLACE(z, y, x));                                        \
        } else if (WIDTH > 1 && has_row) {                                                            \
            for (int t = 0; x + t < width + WINDOW_X - 1; ++t)                                        \
                ((clave_item*)&items)[t] = READ(1)(LOADS, batch, PLACE(z, y, x + t));                 \
        }                                                                                             \
        *(local clave_vector*)place = items;                                                          \
    }

KERNEL(GROUP)
clave_convolve(PARAMETERS, global const clave_item* restrict weights, const ulong weights_at, const ulong all_z,
               const ulong all_y, const ulong all_x) {
    local clave_vector room[READ_Z * READ_Y * READ_X / WIDTH];
    local clave_item* const tile = (local clave_item*)room;
    const uint id = get_local_id(0) % GROUP;
    const POSITION depth = all_z, height = all_y, width = all_x;
    const POSITION tiles_x = (width + TILE_X - 1) / TILE_X, tiles_y = (height + TILE_Y - 1) / TILE_Y;
    const POSITION tiles_z = (depth + TILE_Z - 1) / TILE_Z, number = get_group_id(0);
    const POSITION first_x = number % tiles_x * TILE_X, first_y = number / tiles_x % tiles_y * TILE_Y;
    const POSITION first_z = number / tiles_x / tiles_y % tiles_z * TILE_Z, batch = number / tiles_x / tiles_y / tiles_z;
    weights += weights_at;

#if GPU_SHAPE && READ_X > TILE_X
    FILL(0, TILE_X)
    FILL(TILE_X, READ_X - TILE_X)
#else
    FILL(0, READ_X)
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    _Pragma("unroll 1") for (uint strip = id; strip < TILE_Z * DOWN * ACROSS; strip += GROUP) {
        const uint own_x = strip % ACROSS * WIDTH, own_y = strip / ACROSS % DOWN * STRIP, own_z = strip / ACROSS / DOWN;
        const POSITION z = first_z + own_z, top = first_y + own_y, left = first_x + own_x;
        if (z >= depth || top >= height || left >= width) continue;
        local const clave_item* const corner = tile + (own_z * READ_Y + own_y) * READ_X + own_x;
        clave_vector sums[STRIP];
        EACH(s, STRIP) sums[s] = 0;
        FOR_WEIGHTS(dz, WINDOW_Z) FOR_WEIGHTS(dx, WINDOW_X) EACH(dy, WINDOW_Y) {
            const clave_item weight = weights[(dz * WINDOW_Y + dy) * WINDOW_X + dx];
            EACH(s, STRIP) {
                const int ahead = (dz * READ_Y + dy + s * STRIP_Y) * READ_X + dx + s * STRIP_X;
                sums[s] = clave_add_vector_product(VECTOR_AT(corner + ahead), weight, sums[s]);
            }
        }
        UNROLLED_ON_GPU(s, STRIP) {
            const POSITION y = top + s * STRIP_Y, x = left + s * STRIP_X;
            if (y < height && x + WIDTH <= width) {
                WRITE(WIDTH)(STORES, batch, PLACE(z, y, x), sums[s]);
            } else if (WIDTH > 1 && y < height) {
                const clave_vector last = sums[s];
                for (int t = 0; x + t < width; ++t) WRITE(1)(STORES, batch, PLACE(z, y, x + t), ((const clave_item*)&last)[t]);
            }
        }
    }
}
