// The CPU shape for inputs that lie across the output: a work-item copies their part of one tile line by line, and
// then reads the copy across. Read where they are, a tile's lines would often compete for one set of the cache.

// Each line of a tile is somewhere new, where the hardware has fetched nothing ahead.
#define LINES_AHEAD 4
#define STAGE_INPUT(type, tile, corner, x_stride, y_stride)                          \
    if (y_stride == 1 && height == TILE_HEIGHT) {                                    \
        typedef struct {                                                             \
            type items[TILE_HEIGHT];                                                 \
        } line;                                                                      \
        const global type* from = (corner) + x * (x_stride);                         \
        const long ahead = max(LINES_AHEAD * (x_stride) * (long)sizeof(type), (long)PREFETCH_BYTES); \
        for (int byte = 0; byte < sizeof(line); byte += 64) prefetch_ahead(from, ahead + byte); \
        *(line*)tile[x] = *(global const line*)from;                                 \
    } else {                                                                         \
        for (long y = 0; y < height; ++y) tile[x][y] = (corner)[x * (x_stride) + y * (y_stride)]; \
    }

KERNEL(1) clave_elementwise(PARAMETERS) {
    ALIASES
    DECLARE_TILES(private, TILE_HEIGHT + (TILE_HEIGHT > 16 ? 16 : 0))
    const uint across = (COLUMNS + TILE_WIDTH - 1) / TILE_WIDTH;
    const uint down = (ROWS + TILE_HEIGHT - 1) / TILE_HEIGHT;
    const uint tile = get_group_id(0);
    // The next tile continues this one's reads, which the hardware has begun to fetch.
    const long top = (long)(tile % down) * TILE_HEIGHT;
    const long left = (long)(tile / down % across) * TILE_WIDTH;
    const long width = min((long)COLUMNS - left, (long)TILE_WIDTH);
    const long height = min((long)ROWS - top, (long)TILE_HEIGHT);
    LOCATE_TILE(tile / down / across)

    for (long x = 0; x < width; ++x) {
        STAGE
    }
    for (long y = 0; y < height; ++y) {
        LOCATE_ROW
        WRITE_RUN(width)
    }
    FINISH_STORES;
}
