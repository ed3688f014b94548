// The GPU shape of a reduction. A team of `share` work-items takes one segment of one output, or ACROSS of one
// vector of outputs. Each member makes leaves of the tree, with four loads in flight: a leaf is four neighbouring
// cells, or one if they are INTERLEAVED, which long rows need for their lines to be fetched whole. The team then
// climbs the tree in local memory, two levels at a time. Whichever of the members and the teams lie closer in
// memory are neighbours in the group.

#if ACROSS
typedef clave_vector clave_cell;
#define COMBINE clave_combine_vectors
#define STEP 1
#define READ_CELL(into, index) \
    {                          \
        LOCATE_ITEM(index)     \
        READ_VECTOR(into, 0)   \
    }
#define PLACE(i) ((i) * teams + team)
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
#define PLACE(i) (team * (KEEPS_ORDER ? (uint)(segment_length / LEAF) : share) + (i))
#endif

#define QUAD (INTERLEAVED ? STEP : 4 * STEP)
#define LEAF (DEPTH * QUAD)
// The gaps spread the upper levels over the banks.
#define SPREAD(place) ((place) + (place) / 32)
#define CELL(i) cells[SPREAD(PLACE(i))]

#if KEEPS_ORDER
#define KEEP(leaf, cell) CELL(leaf) = (cell)
#else
#define KEEP(leaf, cell) running = (leaf) == member ? (cell) : COMBINE(running, cell)
#endif

// Large cells would keep local memory busy, so a member first combines DEPTH quads, 1 or 4, by itself.
#define KEEP_QUAD(quad, cell)                                                            \
    {                                                                                    \
        const bool is_last = (quad + 1) % DEPTH == 0 || quad + 1 == quads;               \
        if (DEPTH > 1 && (quad & 1)) cell = COMBINE(low, cell);                          \
        if (DEPTH > 1 && (quad & 2) && is_last) cell = COMBINE(high, cell);              \
        if (is_last) KEEP(quad / DEPTH, cell);                                           \
        else if (quad & 1) high = cell;                                                  \
        else low = cell;                                                                 \
    }

// The cell at `first`, which the segment's end may cut short.
#if STEP == 1
#define READ_LAST_CELL(into, first) READ_CELL(into, begin + (first))
#elif STEP == 8 && KEEPS_ORDER
// Up to three loose items make the same tree when they are folded from the left. More are first joined in pairs.
#define READ_LAST_CELL(into, first)                                                  \
    if ((first) + STEP <= size) {                                                    \
        READ_CELL(into, begin + (first))                                             \
    } else {                                                                         \
        clave_cell pair, quad;                                                       \
        _Pragma("unroll 1") for (uint loose = 0; (first) + loose < size; ++loose) {  \
            LOCATE_ITEM(begin + (first) + loose)                                     \
            clave_cell item;                                                         \
            READ_ITEM(item, 0)                                                       \
            pair = loose & 1 ? COMBINE(pair, item) : item;                           \
            if (!(loose & 1) && (first) + loose + 1 < size) continue;                \
            quad = loose & 2 ? COMBINE(quad, pair) : pair;                           \
            if (loose < 4 || (first) + loose + 1 == size) into = loose < 4 ? quad : COMBINE(into, quad); \
        }                                                                            \
    }
#else
#define READ_LAST_CELL(into, first)                                       \
    if ((first) + STEP <= size) {                                         \
        READ_CELL(into, begin + (first))                                  \
    } else {                                                              \
        _Pragma("unroll 1") for (uint loose = first; loose < size; ++loose) { \
            LOCATE_ITEM(begin + loose)                                    \
            clave_cell item;                                              \
            READ_ITEM(item, 0)                                            \
            into = loose == (first) ? item : COMBINE(into, item);         \
        }                                                                 \
    }
#endif

KERNEL(GROUP) clave_reduce(PARAMETERS) {
    ALIASES
    local clave_cell cells[SPREAD(GROUP * ROOM)];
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
    const uint leaves = (size + LEAF - 1) / LEAF, quads = (size + QUAD - 1) / QUAD;

    LOCATE_OUTPUT(output)
    clave_cell running, low, high;
#pragma unroll 1
    for (uint leaf = member * DEPTH; has_output && leaf < quads;
         leaf += INTERLEAVED ? 4 * share : (leaf + 1) % DEPTH != 0 ? 1 : (share - 1) * DEPTH + 1) {
        const uint first = leaf * QUAD;
        const uint apart = INTERLEAVED ? share * STEP : STEP;
        clave_cell a, b, c, d;
        if (first + 3 * apart + STEP <= size) {
            READ_CELL(a, begin + first)
            READ_CELL(b, begin + first + apart)
            READ_CELL(c, begin + first + 2 * apart)
            READ_CELL(d, begin + first + 3 * apart)
#if INTERLEAVED
            KEEP(leaf, a);
            KEEP(leaf + share, b);
            KEEP(leaf + 2 * share, c);
            KEEP(leaf + 3 * share, d);
#else
            a = COMBINE(COMBINE(a, b), COMBINE(c, d));
            KEEP_QUAD(leaf, a)
#endif
            continue;
        }
#pragma unroll 1
        for (uint k = 0; first + k * apart < size; ++k) {
            READ_LAST_CELL(d, first + k * apart)
            if (INTERLEAVED) {
                KEEP(leaf + k * share, d);
            } else if (k < 2) {
                a = k == 0 ? d : COMBINE(a, d);
            } else {
                c = k == 2 ? d : COMBINE(c, d);
            }
        }
        if (!INTERLEAVED && first + 2 * apart < size) a = COMBINE(a, c);
        if (!INTERLEAVED) KEEP_QUAD(leaf, a)
    }
    const uint held = KEEPS_ORDER ? leaves : min(leaves, share);
    if (!KEEPS_ORDER && has_output && member < held) CELL(member) = running;

    for (uint reach = 1; reach < held; reach *= 4) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = member * 4 * reach; has_output && i + reach < held; i += share * 4 * reach) {
            clave_cell a = COMBINE(CELL(i), CELL(i + reach));
            if (i + 2 * reach < held) {
                clave_cell c = CELL(i + 2 * reach);
                if (i + 3 * reach < held) c = COMBINE(c, CELL(i + 3 * reach));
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
