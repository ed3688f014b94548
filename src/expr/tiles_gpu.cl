// The GPU shape for inputs that lie across the output: a group copies their part of one tile to local memory along
// their own rows, and then writes the tile along the output's, so that both sides touch whole lines.

#define AREA (TILE_WIDTH * TILE_HEIGHT)

KERNEL(PER_GROUP) clave_elementwise(PARAMETERS) {
    DECLARE_TILES(local, TILE_HEIGHT + 1)  // an odd length spreads a column over the banks
    const uint across = (COLUMNS + TILE_WIDTH - 1) / TILE_WIDTH;
    const uint down = (ROWS + TILE_HEIGHT - 1) / TILE_HEIGHT;
    const uint tile = get_group_id(0);
    const long left = (long)(tile % across) * TILE_WIDTH;
    const long top = (long)(tile / across % down) * TILE_HEIGHT;
    const uint width = min((long)COLUMNS - left, (long)TILE_WIDTH);
    const uint height = min((long)ROWS - top, (long)TILE_HEIGHT);
    LOCATE_TILE(tile / across / down)

    // Past an edge the last item is read again, since a branch would keep the loads from being in flight together.
#pragma unroll 16
    for (uint first = 0; first < AREA; first += PER_GROUP) {
        const uint i = (first + get_local_id(0)) % AREA, x = i / TILE_HEIGHT, y = i % TILE_HEIGHT;
        if (AREA >= PER_GROUP || get_local_id(0) < AREA) {
            STAGE(min(x, width - 1), min(y, height - 1))
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0) * WIDTH; i < AREA; i += PER_GROUP * WIDTH) {
        const uint x = i % TILE_WIDTH, y = i / TILE_WIDTH;
        if (x < width && y < height) {
            LOCATE_ROW
            ONE_VECTOR(x)
        }
    }
}
