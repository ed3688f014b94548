// The GPU shape of a sparse product. A group takes a tile, so rows of any length, or none, cost the same.
// Each work-item loads ITEMS neighbouring entries in 16-byte vectors, all at once, and then their items of x.
// A scan that starts again at each marked entry leaves every row's sum at its last entry, in local memory.
// Then the work-items take a row each, so that the offsets are read and y is written side by side.

// Four items from an aligned address. The matrix is read once, and should leave the caches to x. Keeping it
// out of the first cache altogether gains a tenth with doubles on an H100, and loses a little with floats.
#define load_piece_uint(pointer) load_once((global const uint4*)(pointer), sizeof(VALUE) >= 8)
#define load_piece_float(pointer) as_float4(load_piece_uint(pointer))
#define load_piece_ulong(pointer) \
    (ulong4)(as_ulong2(load_piece_uint(pointer)), as_ulong2(load_piece_uint((pointer) + 2)))
#define load_piece_double(pointer) \
    (double4)(as_double2(load_piece_uint(pointer)), as_double2(load_piece_uint((pointer) + 2)))
#define load_piece_ushort(pointer) (*(global const ushort4*)(pointer))
#define load_piece_float2(pointer) (float8)(load_piece_float(pointer), load_piece_float((pointer) + 2))
#define load_piece_double2(pointer) \
    (double8)(load_piece_double((global const double*)(pointer)), load_piece_double((global const double*)(pointer) + 4))

#if HAS_COMPLEX_VALUES
#define VALUE_AT(values, k) ITEM##k(values)
#else
#define VALUE_AT(values, k) (values).s##k
#endif

#define PIECES (ITEMS / 4)

KERNEL(GROUP) multiply_tiles(PRODUCT_PARAMETERS, MATRIX_PARAMETERS) {
    local SUMS(4) running[PIECES * GROUP];
    local clave_cell room[GROUP_SCAN_CELLS];
    const uint id = get_local_id(0);
    const ulong index = get_group_id(0);
    const Tile tile = find_tile(index, places, tile_rows);
    const OFFSET base = tile.begin & ~(OFFSET)3;
    const uint skipped = tile.begin - base, length = tile.end - base, rows = tile.last_row - tile.first_row;
    columns += base;
    values += base;
    offsets += tile.first_row;
    x += x_at;

    JOIN(COLUMN, 4) where[PIECES];
    FOUR_VALUES loaded[PIECES];
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
        const uint at = id * ITEMS + p * 4;
        where[p] = 0;
        loaded[p] = 0;
        if (at < length) {
            where[p] = JOIN(load_piece_, COLUMN)(columns + at);
            loaded[p] = JOIN(load_piece_, VALUE)(values + at);
        }
    }
    // Asked for now, so that they have come by the time that the scan is done.
    OFFSET start = offsets[min(id, rows)], stop = offsets[min(id + 1, rows)];

    // What lies past the tile's end gives sums that nobody reads.
#define TERM(p, k) term_of(VALUE_AT(loaded[p], k), x[c.s##k])
    SUMS(4) terms[PIECES];
    uint marks = 0;
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
        const JOIN(COLUMN, 4) c = where[p] & ~MARK;
        terms[p] = (SUMS(4))(TERM(p, 0), TERM(p, 1), TERM(p, 2), TERM(p, 3));
        marks |= ((where[p].s0 >= MARK) | (where[p].s1 >= MARK) << 1 | (where[p].s2 >= MARK) << 2 |
                  (where[p].s3 >= MARK) << 3) << 4 * p;
    }
    if (id == 0) marks |= 1U << skipped;  // which cuts off the tile before

#define ADD_TERM(p, lane) (sum = (marks >> (4 * (p) + lane) & 1 ? (SUM)0 : sum) + ITEM##lane(terms[p]))
    SUM sum = 0;
#pragma unroll
    for (int p = 0; p < PIECES; ++p) ADD_TERM(p, 0), ADD_TERM(p, 1), ADD_TERM(p, 2), ADD_TERM(p, 3);
    const clave_cell own = {sum, marks};
    sum = clave_group_scan(own, room).sum;
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
        SUMS(4) sums;
        ITEM0(sums) = ADD_TERM(p, 0);
        ITEM1(sums) = ADD_TERM(p, 1);
        ITEM2(sums) = ADD_TERM(p, 2);
        ITEM3(sums) = ADD_TERM(p, 3);
        running[p * GROUP + id] = sums;  // piece by piece, which keeps the stores out of each other's banks
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
    for (uint r = id; r <= rows; r += GROUP) {
        if (r != id) start = offsets[r], stop = offsets[min(r + 1, rows)];
        if (r == rows) stop = tile.end;
        SUM total = 0;
        if (stop > max(start, tile.begin)) {
            const uint last = stop - base - 1;
            total = ((local SUM*)running)[(last % ITEMS / 4 * GROUP + last / ITEMS) * 4 + last % 4];
        }
        if (r == rows) {
            parts[index] = total;
        } else if (start < tile.begin) {
            parts[tiles + index] = total;
        } else {
            write_row(Y(tile.first_row + r), alpha, total, beta);
        }
    }
}
