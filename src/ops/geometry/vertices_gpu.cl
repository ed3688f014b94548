// The GPU shape of stage.cl: one vertex a work-item. The cache merges the neighbours' scalar loads, which is
// faster than regrouping them through local memory. An aligned xyzw result is one store. Other results do
// pass through local memory, so that each of a group's stores fills whole lines.
// The host also defines SKEW, which says that an xyzw output does not start at a multiple of four numbers.

#define REGROUP (OUT_WIDTH == 3 || SKEW)

KERNEL(PER_GROUP)
transform(PARAMETERS) {
#if REGROUP
    local REAL results[OUT_WIDTH * PER_GROUP];
#endif
    const ulong first = (ulong)get_group_id(0) * PER_GROUP;
    const uint item = get_local_id(0);
    const ulong i = first + item;
    if (i < count) {
#if MANY
        const ulong copy = (skipped + i) / mesh_size;
        const real16 m = matrices[copy];
        const long vertex = skipped + i - copy * mesh_size;
#else
        const long vertex = i;
#endif
        Vertices v;
        load_one(&v, input + input_at + STRIDE * vertex);
        multiply(&v, m);
        FINISH(&v);
        const real4 result = (real4)(v.x, v.y, v.z, v.w);
#if PROJECT
        flags[flags_at + i] = (uchar)v.flags;
#endif
#if !REGROUP
        ((global real4*)(output + output_at))[i] = result;
#elif OUT_WIDTH == 3
        vstore3(result.xyz, item, results);
#else
        vstore4(result, item, results);
#endif
    }
#if REGROUP
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint numbers = OUT_WIDTH * (uint)min(count - first, (ulong)PER_GROUP);
    global REAL* to = output + output_at + OUT_WIDTH * first;
#pragma unroll
    for (uint pass = 0; pass < OUT_WIDTH; ++pass) {
        const uint k = pass * PER_GROUP + item;
        if (k < numbers) to[k] = results[k];
    }
#endif
}
