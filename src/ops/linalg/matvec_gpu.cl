// The GPU shape of y = A x. A team of TEAM work-items sums one segment of one row, neighbours reading neighbouring
// vectors, and adds its parts up in local memory. Short rows have small teams, many to a group.
// The host defines REAL, WIDTH, GROUP and TEAM; with WIDTH above 1 it promises aligned rows.

#if WIDTH == 1
typedef REAL piece;
#else
typedef JOIN(REAL, WIDTH) piece;
#endif

KERNEL(GROUP)
matvec(const ulong rows, const ulong columns, const ulong segments, const ulong segment_length,
       global const REAL* restrict a, const long a_at, const long row_stride, global const REAL* restrict x,
       const ulong x_at, global REAL* restrict y, const ulong y_at) {
    local REAL parts[GROUP];
    const uint id = get_local_id(0);
    const uint member = id % TEAM;
    const ulong task = (ulong)get_group_id(0) * (GROUP / TEAM) + id / TEAM;
    const bool has_task = task < rows * segments;

    REAL sum = 0;
    if (has_task) {
        const ulong row = segments == 1 ? task : task / segments;
        const ulong begin = (task - row * segments) * segment_length;
        const uint length = min(segment_length, columns - begin);
        a += a_at + (long)row * row_stride + begin;
        x += x_at + begin;
        global const piece* a_pieces = (global const piece*)a;
        global const piece* x_pieces = (global const piece*)x;

        piece sums = 0;
        const uint pieces = length / WIDTH;
        uint i = member;
        // Four loads are in flight before the first is needed.
        for (; i + 3 * TEAM < pieces; i += 4 * TEAM) {
            piece loaded[4];
#pragma unroll
            for (int k = 0; k < 4; ++k) loaded[k] = a_pieces[i + k * TEAM];
#pragma unroll
            for (int k = 0; k < 4; ++k) sums = fma(loaded[k], x_pieces[i + k * TEAM], sums);
        }
        for (; i < pieces; i += TEAM) sums = fma(a_pieces[i], x_pieces[i], sums);
        sum = JOIN(add_lanes, WIDTH)(sums);
        for (i = pieces * WIDTH + member; i < length; i += TEAM) sum = fma(a[i], x[i], sum);
    }

#if TEAM > 1
    parts[id] = sum;
#pragma unroll
    for (uint reach = TEAM / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < reach) parts[id] = sum += parts[id + reach];
    }
#endif
    if (has_task && member == 0) y[y_at + task] = sum;
}
