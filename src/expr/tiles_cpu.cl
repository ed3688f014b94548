// The CPU shape for inputs that lie across the output: a work-item copies their part of one tile line by line, and
// then reads the copy across. Read where they are, a tile's lines would often compete for one set of the cache.

KERNEL(1) clave_elementwise(PARAMETERS) {
    DECLARE_TILES(private, TILE_HEIGHT)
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
        for (long y = 0; y < height; ++y) {
            STAGE(x, y)
        }
    }
    for (long y = 0; y < height; ++y) {
        LOCATE_ROW
        WRITE_RUN(width)
    }
    FINISH_STORES;
}
