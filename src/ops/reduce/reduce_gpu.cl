// The GPU shape of a reduction. A team of `share` work-items takes one segment of one output, or ACROSS of one
// vector of outputs. In each round a work-item reads four neighbouring cells and leaves their combination in local
// memory, where the team then climbs the tree two levels at a time. Whichever of the members and the teams lie
// closer in memory are neighbours in the group.

#define STORE_CELLS(type, value, pointer) (*(global JOIN(type, WIDTH)*)(pointer) = (value))

#if ACROSS
typedef clave_vector clave_cell;
#define COMBINE clave_combine_vectors
#define STEP 1
#define READ_CELL(into, index) \
    {                          \
        LOCATE_ITEM(index)     \
        READ_VECTOR(into, 0)   \
    }
#define CELL(i) cells[(i) * teams + team]
#else
typedef clave_item clave_cell;
#define COMBINE clave_combine_items
#define STEP WIDTH
#define READ_CELL(into, index)             \
    {                                      \
        LOCATE_ITEM(index)                 \
        clave_vector lanes;                \
        READ_VECTOR(lanes, 0)              \
        into = clave_combine_lanes(lanes); \
    }
#define CELL(i) cells[team * (uint)(segment_length / (4 * STEP)) + (i)]
#endif

KERNEL(GROUP) clave_reduce(PARAMETERS) {
    local clave_cell cells[GROUP * ROOM];
    const uint id = get_local_id(0);
    const uint group = get_group_id(0);
    const uint share_bits = 31 - clz(share);
    const uint teams = GROUP >> share_bits;
#if ACROSS
    const uint team = id & (teams - 1), member = id >> (31 - clz(teams));
    const uint blocks = get_num_groups(0) / (uint)segments;
    const uint segment = segments == 1 ? 0 : group / blocks;
    const ulong output = ((ulong)(group - segment * blocks) * teams + team) * WIDTH;
#else
    const uint team = id >> share_bits, member = id & (share - 1);
    const uint block = segments == 1 ? group : group / (uint)segments;
    const uint segment = group - block * (uint)segments;
    const ulong output = (ulong)block * teams + team;
#endif
    const bool has_output = output < outputs;
    const ulong begin = segment * segment_length;
    const uint size = min(segment_length, length - begin);
    const uint quads = (size + 4 * STEP - 1) / (4 * STEP);

    LOCATE_OUTPUT(output)
#pragma unroll 1
    for (uint quad = member; has_output && quad < quads; quad += share) {
        const uint first = quad * 4 * STEP;
        clave_cell a, b, c, d;
        if (first + 4 * STEP <= size) {
            READ_CELL(a, begin + first)
            READ_CELL(b, begin + first + STEP)
            READ_CELL(c, begin + first + 2 * STEP)
            READ_CELL(d, begin + first + 3 * STEP)
            a = COMBINE(COMBINE(a, b), COMBINE(c, d));
        } else {
#pragma unroll 1
            for (uint k = 0; first + k * STEP < size; ++k) {
                const uint next = first + k * STEP;
                if (STEP == 1 || next + STEP <= size) {
                    READ_CELL(d, begin + next)
                } else {
#if STEP > 1
#pragma unroll 1
                    for (uint loose = next; loose < size; ++loose) {
                        LOCATE_ITEM(begin + loose)
                        READ_ITEM(b, 0)
                        d = loose == next ? b : COMBINE(d, b);
                    }
#endif
                }
                if (k < 2) {
                    a = k == 0 ? d : COMBINE(a, d);
                } else {
                    c = k == 2 ? d : COMBINE(c, d);
                }
            }
            if (first + 2 * STEP < size) a = COMBINE(a, c);
        }
        CELL(quad) = a;
    }

    for (uint reach = 1; reach < quads; reach *= 4) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = member * 4 * reach; has_output && i + reach < quads; i += share * 4 * reach) {
            clave_cell a = COMBINE(CELL(i), CELL(i + reach));
            if (i + 2 * reach < quads) {
                clave_cell c = CELL(i + 2 * reach);
                if (i + 3 * reach < quads) c = COMBINE(c, CELL(i + 3 * reach));
                a = COMBINE(a, c);
            }
            CELL(i) = a;
        }
    }

    if (has_output && member == 0) {
        const clave_cell total = CELL(0);
#if ACROSS
        WRITE_VECTOR(total, segment * outputs + output)
#else
        WRITE_ITEM(total, output * segments + segment)
#endif
    }
}
