// A group factors a PANEL of columns of one matrix, with partial pivoting. Each column takes all earlier ones in one
// pass, which also looks for its pivot. So the panel is mostly read, and stays in the cache.

#define LANE_BITS JOIN(BITS, LANES(WIDTH))
// Loads that are on their way together.
#define AT_ONCE (GPU_SHAPE ? 7 : 1)
#define DIVIDED(items, i, row) (is_zero(pivot) ? items : (DEPTHS(i, row) > 0 ? quotients(items, pivot) : items))

KERNEL(GROUP)
eliminate(MATRICES(a), STRIDED(int, pivots), const int rows, const int first, const int width) {
    local Candidate room[ROOM_CELLS];
    local SUM upper[PANEL][PANEL + 1];  // by columns
    local SUM pivot_row[PANEL];
    const int id = get_local_id(0), vectors = (rows + WIDTH - 1) / WIDTH;
    LOCATE(a, get_group_id(0)), LOCATE(pivots, get_group_id(0));
    a += first * a_column;

    // Each pass also divides the column before by its pivot, and a last one does only that.
    SUM pivot = 0;
    for (int j = 0; j < width; ++j) {
        const int row = first + j;
        global Vector* const column = COLUMN(a, j);
        Candidate best = (Candidate)(0, row);
        for (int i = row / WIDTH + id; i < vectors; i += GROUP) {
            const Vector old = column[i];
            Vector items = old, last = COLUMN(a, max(j - 1, 0))[i];
#pragma unroll 1
            for (int from = 0; from < j - 1; from += AT_ONCE) {
                Vector held[AT_ONCE];
                UNROLLED for (int k = 0; k < AT_ONCE; ++k) held[k] = from + k < j - 1 ? COLUMN(a, from + k)[i] : old;
                UNROLLED for (int k = 0; k < AT_ONCE; ++k) {
                    if (from + k < j - 1) items = less_multiple(items, upper[j][from + k], held[k]);
                }
            }
            if (j != 0) {
                COLUMN(a, j - 1)[i] = last = DIVIDED(last, i, row - 1);
                items = less_multiple(items, upper[j][j - 1], last);
            }
            column[i] = DEPTHS(i, row) >= 0 ? items : old;
            // A zero past the last row may have met an infinity.
            const LANE_BITS bits =
                AS(LANE_BITS, (DEPTHS(i, row) >= 0) & (DEPTHS(i, rows) < 0) ? sizes(WIDTH, items) : (Vector)0);
            if (!any_lane(bits > best.x)) continue;
            UNROLLED for (int lane = 0; lane < WIDTH; ++lane) {
                const BITS size = ((const BITS*)&bits)[lane * PARTS];
                if (size > best.x) best = (Candidate)(size, i * WIDTH + lane);
            }
        }
        const int other = group_best(best, room).y;

        if (id == 0) AT(pivots, row, 0) = other;
        for (int c = id; c < width; c += GROUP) {
            const SUM item = AT(a, other, c);
            AT(a, other, c) = AT(a, row, c);
            AT(a, row, c) = pivot_row[c] = item;
        }
        synchronize();
        for (int c = j + 1 + id; c < width; c += GROUP) {
            SUM item = pivot_row[c];
            for (int k = 0; k < j; ++k) item = less_product(item, upper[c][k], pivot_row[k]);
            AT(a, row, c) = upper[c][j] = item;
        }
        pivot = pivot_row[j];
        synchronize();
    }
    global Vector* const last = COLUMN(a, width - 1);
    for (int i = (first + width - 1) / WIDTH + id; i < vectors; i += GROUP) last[i] = DIVIDED(last[i], i, first + width - 1);
}
