// The GPU shape for inputs that lie across the output: a group copies their part of one tile to local memory along
// their own rows, and then writes the tile along the output's, so that both sides touch whole lines.

// How many work-items lie side by side while reading, and while writing.
#define READERS (TILE_HEIGHT < PER_GROUP ? TILE_HEIGHT : PER_GROUP)
#define WRITERS (TILE_WIDTH / WIDTH < PER_GROUP ? TILE_WIDTH / WIDTH : PER_GROUP)

// Past an edge the last item is read again, since a branch would keep the loads from being in flight together.
#define STAGE_INPUT(type, tile, corner, x_stride, y_stride) \
    tile[x][y] = (corner)[min(x, width - 1) * (x_stride) + min(y, height - 1) * (y_stride)];

KERNEL(PER_GROUP) clave_elementwise(PARAMETERS) {
    ALIASES
    DECLARE_TILES(local, TILE_HEIGHT + 1)  // an odd length spreads a column over the banks
    const uint across = (COLUMNS + TILE_WIDTH - 1) / TILE_WIDTH;
    const uint down = (ROWS + TILE_HEIGHT - 1) / TILE_HEIGHT;
    const uint tile = get_group_id(0);
    // Tiles that share lines should run at about the same time, so the shorter side goes first.
    const uint within = tile % (across * down);
    const long left = (long)(across <= down ? within % across : within / down) * TILE_WIDTH;
    const long top = (long)(across <= down ? within / across : within % down) * TILE_HEIGHT;
    const uint width = min((long)COLUMNS - left, (long)TILE_WIDTH);
    const uint height = min((long)ROWS - top, (long)TILE_HEIGHT);
    const uint id = get_local_id(0);
    LOCATE_TILE(tile / (across * down))

    for (uint lower = 0; lower < TILE_HEIGHT; lower += READERS) {
#pragma unroll 16
        for (uint further = 0; further < TILE_WIDTH; further += PER_GROUP / READERS) {
            const uint x = further + id / READERS, y = lower + id % READERS;
            STAGE
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint x = id % WRITERS * WIDTH; x < width; x += WRITERS * WIDTH) {
        for (uint y = id / WRITERS; y < height; y += PER_GROUP / WRITERS) {
            LOCATE_ROW
            ONE_VECTOR(x)
        }
    }
}
