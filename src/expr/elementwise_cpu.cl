// The CPU shape: a group is one work-item, which walks a long run of the output row by row. Single items bring it
// to an aligned address, whole vectors follow, and single items finish the row. The code generator defines the
// upper-case names.

#define LOAD(type, pointer) (prefetch_ahead(pointer, PREFETCH_BYTES), load_unaligned(type, WIDTH, pointer))
#if BYPASS_CACHE
#define STORE(value, pointer) store_streaming(value, pointer)
#else
#define STORE(value, pointer) (*(pointer) = (value))
#endif

KERNEL(1) elementwise(PARAMETERS) {
    ulong next = (ulong)get_group_id(0) * PER_GROUP;
    const ulong stop = min(next + PER_GROUP, count);
    while (next < stop) {
        LOCATE(next)
        const long length = min(row_left, (long)(stop - next));
        const long aligned = -at0 & (WIDTH - 1);  // a buffer starts aligned for every vector type
        for (long j = 0; j < length; ++j) {
#if WIDTH > 1
            if (j == aligned) {
                for (; j + WIDTH <= length; j += WIDTH) {
                    ONE_VECTOR(j)
                }
                if (j == length) break;
            }
#endif
            ONE_ITEM(j)
        }
        next += length;
    }
#if BYPASS_CACHE
    finish_streaming();
#endif
}
