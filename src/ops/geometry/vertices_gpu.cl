// The GPU shape of xyzw = M * (x, y, z, 1): one vertex a work-item. The cache merges the neighbours' three scalar
// loads, which is faster than regrouping them through local memory, and each result is one aligned store.
// The host defines REAL and PER_GROUP, and passes the matrix column by column.

typedef JOIN(REAL, 4) real4;

KERNEL(PER_GROUP)
transform(const ulong count, const JOIN(REAL, 16) m, global const REAL* restrict xyz, const ulong xyz_at,
          global REAL* restrict xyzw, const ulong xyzw_at) {
    const ulong i = (ulong)get_group_id(0) * PER_GROUP + get_local_id(0);
    if (i >= count) return;
    global const REAL* v = xyz + xyz_at + 3 * i;
    ((global real4*)(xyzw + xyzw_at))[i] =
        fma(m.s0123, (real4)v[0], fma(m.s4567, (real4)v[1], fma(m.s89ab, (real4)v[2], m.scdef)));
}
