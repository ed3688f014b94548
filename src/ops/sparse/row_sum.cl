// What ops/group.cl scans for a sparse product: the sum since the last start of a row, and whether there was
// one.

typedef struct {
    SUM sum;
    uint starts;
} clave_cell;

ALWAYS_INLINE clave_cell clave_combine(const clave_cell earlier, const clave_cell later) {
    clave_keep_stores();
    const clave_cell both = {later.starts != 0 ? later.sum : earlier.sum + later.sum,
                             earlier.starts | later.starts};
    return both;
}
