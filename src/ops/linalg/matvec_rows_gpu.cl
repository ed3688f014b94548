// The GPU shape for a matrix that lies row by row. A team of TEAM work-items sums one segment of ROWS rows,
// neighbours reading neighbouring pieces, and adds its parts up in local memory. Short rows have small teams,
// many to a group, and neighbouring teams take neighbouring rows. The rows of a batch are numbered through,
// so that small matrices fill a group too.
// The host defines GROUP, TEAM, ROWS, LOADS (in flight, of each row), BATCHED and NARROW.

#define TEAMS (GROUP / TEAM)

// One work-item adds a row's last few parts, in the order of the tree, which spares barriers.
#if TEAM < 8
#define LAST_PARTS TEAM
#else
#define LAST_PARTS 8
#endif
#define ADD_PARTS1(from, gap) (*(from))
#define ADD_PARTS2(from, gap) (ADD_PARTS1(from, 2 * gap) + ADD_PARTS1((from) + gap, 2 * gap))
#define ADD_PARTS4(from, gap) (ADD_PARTS2(from, 2 * gap) + ADD_PARTS2((from) + gap, 2 * gap))
#define ADD_PARTS8(from, gap) (ADD_PARTS4(from, 2 * gap) + ADD_PARTS4((from) + gap, 2 * gap))

// A batch's few rows make this division most of the work, and it is far quicker in 32 bits.
#define BATCH_OF(number) (!BATCHED ? 0 : (NARROW ? (uint)(number) / (uint)rows : (number) / rows))
#define STORE_ROW(number, sum) \
    store_sum(Y_OF(BATCH_OF(number), segment, (number) - BATCH_OF(number) * rows), sum, VALUE_OF(alpha), VALUE_OF(beta))

KERNEL(GROUP)
matvec(PRODUCT, const ulong blocks) {
    local SUM parts[ROWS][GROUP] __attribute__((aligned(32)));
    const uint id = get_local_id(0);
    const uint member = id % TEAM;
    const uint segment = segments == 1 ? 0 : (uint)get_group_id(0) / (uint)blocks;
    const ulong first = (get_group_id(0) - segment * blocks) * (TEAMS * ROWS) + id / TEAM;
    const ulong all_rows = BATCHED ? batches * rows : rows;
    const long begin = segment * segment_length;
    const uint length = first < all_rows ? min(segment_length, columns - begin) : 0;
    const long a_step = STEP(a_column), x_step = STEP(x_column);

    global const INPUT* lines[ROWS];
    global const INPUT* vectors[ROWS];
    PLACE outputs[ROWS];
    piece sums[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        const ulong number = min(first + r * TEAMS, all_rows - 1);  // the last may repeat
        const long batch = BATCH_OF(number);
        const long row = number - batch * rows;
        lines[r] = A_OF(batch) + row * a_row + begin * a_step;
        vectors[r] = X_OF(batch) + begin * x_step;
        outputs[r] = Y_OF(batch, segment, row);
        sums[r] = 0;
    }

#define PIECE(start, step, i) ((global const INPUTS(WIDTH)*)(start))[STRIDED ? (i) * (step) : (i)]
#define ADD_PRODUCT(n, items, factors, sums) sums = multiply_add(n, WIDEN_INPUT(n, items), WIDEN_INPUT(n, factors), sums)
    const uint pieces = length / WIDTH;
    uint i = member;
#if LOADS > 1
    for (; i + (LOADS - 1) * TEAM < pieces; i += LOADS * TEAM) {
        INPUTS(WIDTH) loaded[LOADS][ROWS];
#pragma unroll
        for (int k = 0; k < LOADS; ++k) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r) loaded[k][r] = PIECE(lines[r], a_step, i + k * TEAM);
        }
#pragma unroll
        for (int k = 0; k < LOADS; ++k) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                ADD_PRODUCT(WIDTH, loaded[k][r], PIECE(vectors[r], x_step, i + k * TEAM), sums[r]);
            }
        }
    }
#endif
    for (; i < pieces; i += TEAM) {
        INPUTS(WIDTH) loaded[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; ++r) loaded[r] = PIECE(lines[r], a_step, i);
#pragma unroll
        for (int r = 0; r < ROWS; ++r) ADD_PRODUCT(WIDTH, loaded[r], PIECE(vectors[r], x_step, i), sums[r]);
    }

    SUM totals[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; ++r) totals[r] = JOIN(add_lanes, WIDTH)(sums[r]);
#if WIDTH > 1
#pragma unroll 1
    for (i = pieces * WIDTH + member; i < length; i += TEAM) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r) ADD_PRODUCT(1, lines[r][i], vectors[r][i], totals[r]);
    }
#endif

#if TEAM == 1 && !defined(EPILOGUE)
    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        if (first + r * TEAMS < all_rows) store_sum(outputs[r], totals[r], alpha, beta);
    }
#else
#pragma unroll
    for (int r = 0; r < ROWS; ++r) parts[r][id] = totals[r];
#pragma unroll
    for (uint reach = TEAM / 2; reach >= LAST_PARTS; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < reach) {
#pragma unroll
            for (int r = 0; r < ROWS; ++r) parts[r][id] = totals[r] += parts[r][id + reach];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Neighbours finish neighbouring rows, so that their stores fill whole sectors.
#pragma unroll 1
    for (uint k = id; k < TEAMS * ROWS && first - id / TEAM + k < all_rows; k += GROUP) {
        STORE_ROW(first - id / TEAM + k, JOIN(ADD_PARTS, LAST_PARTS)(&parts[k / TEAMS][k % TEAMS * TEAM], 1));
    }
#endif
}
