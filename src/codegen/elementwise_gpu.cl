// The GPU shape: each work-item moves one aligned vector, and neighbours touch neighbouring memory. More vectors
// an item, or cache hints, only slow it down. The code generator defines the upper-case names.

KERNEL(PER_GROUP) clave_elementwise(PARAMETERS) {
    ALIASES
    const ulong first = ((ulong)get_group_id(0) * PER_GROUP + get_local_id(0)) * WIDTH;
    if (first >= count) return;
    LOCATE(first)
    if (WIDTH == 1 || row_left >= WIDTH) {
        ONE_VECTOR(0)
    } else {
#pragma unroll 1
        for (int j = 0; j < row_left; ++j) {
            ONE_ITEM(j)
        }
    }
}
