// For an output that is written as one row, though some input knows its real rows of COLUMNS items.

// How far each lane's item lies from the first lane's, which is at `column`. Rows shorter than a vector are
// counted with a multiplication, which is exact for numbers this small.
#define LANE_NUMBERS2 (int2)(0, 1)
#define LANE_NUMBERS4 (int4)(0, 1, 2, 3)
#define LANE_NUMBERS8 (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define LANE_NUMBERS16 (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define LANE_NUMBERS JOIN(LANE_NUMBERS, WIDTH)
#define ROWS_AHEAD                                                                       \
    (COLUMNS < WIDTH ? ((int)column + LANE_NUMBERS) * (int)(65536 / (uint)COLUMNS + 1) >> 16 \
                     : ((int)column + LANE_NUMBERS >= (int)COLUMNS) & 1)
#define LANES_AHEAD(row_stride, column_stride) \
    (LANE_NUMBERS * (int)(column_stride) + ROWS_AHEAD * (int)((row_stride) - (long)COLUMNS * (column_stride)))

// A row and its repetition, so that a vector can start at any column.
#define REPEAT_ROW(type, name, row, stride) \
    type name[SHORT_ROW + WIDTH];           \
    for (uint k = 0; k < COLUMNS + WIDTH; ++k) name[k] = (row)[(long)(k % (uint)COLUMNS) * (stride)];

// Where a lane's item lies, for a lane below the number of columns.
#define LOCATE_LANE(type, name, items, lane, columns, row_stride, column_stride)             \
    global const type* const name = (items) + (row + (column + lane) / columns) * (row_stride) + \
                                    (column + lane) % columns * (column_stride);             \
    prefetch_ahead(name, PREFETCH_BYTES / 2);
