// The CPU shape: a group is one work-item, which walks a long run of the output row by row. The code generator
// defines the upper-case names.

KERNEL(1) clave_elementwise(PARAMETERS) {
    ALIASES
    PREPARE
    ulong next = (ulong)get_group_id(0) * PER_GROUP;
    const ulong stop = min(next + PER_GROUP, count);
    while (next < stop) {
        LOCATE(next)
        const long length = min(row_left, (long)(stop - next));
        WRITE_RUN(length)
        next += length;
    }
    FINISH_STORES;
}
