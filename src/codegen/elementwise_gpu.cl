// The GPU shape: each work-item moves one aligned vector, and neighbours touch neighbouring memory. More vectors
// an item, or cache hints, only slow it down. The code generator defines the upper-case names.

KERNEL(PER_GROUP) clave_elementwise(PARAMETERS) {
    ALIASES
    // The first vector lacks the lanes that lie before the output.
    const ulong skew = SKEWED ? offset0 & (WIDTH - 1) : 0;
    const ulong start = ((ulong)get_group_id(0) * PER_GROUP + get_local_id(0)) * WIDTH;
    const ulong first = max(start, skew) - skew;
    if (first >= count) return;
    LOCATE(first)
    const long length = SKEWED && start == 0 ? min(row_left, (long)(WIDTH - skew)) : row_left;
    if (WIDTH == 1 || length >= WIDTH) {
        ONE_VECTOR(0)
    } else {
#pragma unroll 1
        for (int j = 0; j < length; ++j) {
            ONE_ITEM(j)
        }
    }
}
