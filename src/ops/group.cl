// What the work-items of a GPU-shaped group do together. It needs GROUP, the type clave_cell, and
// clave_combine(earlier, later), which is associative and need have no identity.

#define WARP (GROUP < 32 ? GROUP : 32)
#define WARPS (GROUP / WARP)

#if HAS_PTX && GROUP >= 32

#define GROUP_SCAN_CELLS WARPS

ALWAYS_INLINE clave_cell clave_cell_from_below(const clave_cell cell, const uint distance) {
    union {
        clave_cell cell;
        uint words[(sizeof(clave_cell) + 3) / 4];
    } both = {cell};
#pragma unroll
    for (int k = 0; k < sizeof both.words / 4; ++k) both.words[k] = warp_from_below(both.words[k], distance);
    return both.cell;
}

// The cells of all earlier work-items combined; the first gets none that it may use.
ALWAYS_INLINE clave_cell clave_group_scan(const clave_cell own, local clave_cell* room) {
    const uint lane = get_local_id(0) % WARP, warp = get_local_id(0) / WARP;
    clave_cell cell = own;
#pragma unroll
    for (uint distance = 1; distance < WARP; distance *= 2) {
        const clave_cell earlier = clave_cell_from_below(cell, distance);
        if (lane >= distance) cell = clave_combine(earlier, cell);
    }
    if (lane == WARP - 1) room[warp] = cell;
    cell = clave_cell_from_below(cell, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (warp == 0) return cell;
    clave_cell warps = room[0];
#pragma unroll
    for (uint w = 1; w < WARPS - 1; ++w) {
        if (w < warp) warps = clave_combine(warps, room[w]);
    }
    return lane == 0 ? warps : clave_combine(warps, cell);
}

#else

#define GROUP_SCAN_CELLS GROUP

ALWAYS_INLINE clave_cell clave_group_scan(const clave_cell own, local clave_cell* room) {
    const uint id = get_local_id(0);
    clave_cell cell = own;
    room[id] = cell;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        if (id >= distance) cell = clave_combine(room[id - distance], cell);
        barrier(CLK_LOCAL_MEM_FENCE);
        room[id] = cell;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return room[max(id, 1U) - 1];
}

#endif
