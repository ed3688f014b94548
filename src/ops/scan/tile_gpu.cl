// A GPU's tile stays in registers from its load to its store. In each of ROUNDS rounds a work-item takes a run of
// RUN items, next to its neighbour's, so that loads are whole vectors. Only the runs' totals pass through local
// memory, where each work-item scans ROUNDS consecutive ones.

#define TILE (GROUP * ROUNDS * RUN)
#define PADDED(run) ((run) + (GROUP < 32 ? 0 : (run) / 32))  // against conflicts between banks
// One register and a constant, where the compiler would keep an address for each round.
#define OWN_RUN(round) ((room->runs + PADDED((uint)get_local_id(0)))[(round) * PADDED(GROUP)])
#define RUN_START(round) (((round) * GROUP + (uint)get_local_id(0)) * RUN)
#define FLAG(k) (flags >> (k) & 1)

typedef struct {
    clave_cell runs[PADDED(GROUP * ROUNDS)];
    clave_cell sums[GROUP_SCAN_CELLS];
    clave_lookout lookout;
} clave_room;

// Gives the items' flags, a bit each. Places past the end have no flag, and repeat some value.
ALWAYS_INLINE uint clave_read_tile(PARAMETERS, const ulong first, VALUE_TYPE* values) {
    uint flags = 0;
    if (first + TILE <= count) {
#pragma unroll
        for (int round = 0; round < ROUNDS; ++round) {
            const ulong start = first + RUN_START(round);
            clave_item items[RUN + 1];
#pragma unroll
            for (int k = 0; k < RUN; k += WIDTH) {
                const clave_vector vector = READ_VECTOR(start + k);
                UNPACK(items + 1 + k, vector)
            }
            items[0] = ITEM_BEFORE(start, items[1]);
#pragma unroll
            for (int k = 0; k < RUN; ++k) {
                values[round * RUN + k] = items[k + 1].value;
                flags |= FLAG_OF(items[k + 1], items[k], start + k) << (round * RUN + k);
            }
        }
        return flags;
    }
    // A loop that cannot be unrolled, with an array of its own, keeps this rare path from costing registers.
    VALUE_TYPE edge[ROUNDS * RUN];
    const int rounds = (uint)(count - first - 1) / (GROUP * RUN) + 1;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int k = 0; k < RUN; ++k) {
            const ulong wanted = first + RUN_START(round) + k, index = min(wanted, count - 1);
            const clave_item item = READ_ITEM(index);
            edge[round * RUN + k] = item.value;
            flags |= (FLAG_OF(item, ITEM_BEFORE(index, item), index) & wanted == index) << (round * RUN + k);
        }
    }
#pragma unroll
    for (int k = 0; k < ROUNDS * RUN; ++k) values[k] = edge[k / RUN < rounds ? k : 0];
    return flags;
}

// Leaves in `room` the combination of all runs through each, and gives the last. A scan's values become those of
// their run so far.
ALWAYS_INLINE clave_cell clave_scan_runs(VALUE_TYPE* values, const uint flags, local clave_room* room) {
    const uint id = get_local_id(0);
    clave_cell cells[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; ++round) {
        clave_cell sum = CELL(values[round * RUN], FLAG(round * RUN));
#pragma unroll
        for (int k = round * RUN + 1; k < (round + 1) * RUN; ++k) {
            sum = clave_combine(sum, CELL(values[k], FLAG(k)));
#if !COUNTS
            values[k] = sum.value;
#endif
        }
        OWN_RUN(round) = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    local clave_cell* const row = room->runs + PADDED(id * ROUNDS);
    cells[0] = row[0];
#pragma unroll
    for (int k = 1; k < ROUNDS; ++k) cells[k] = clave_combine(cells[k - 1], row[k]);
    const clave_cell before = clave_group_scan(cells[ROUNDS - 1], room->sums);
#pragma unroll
    for (int k = 0; k < ROUNDS; ++k) row[k] = id == 0 ? cells[k] : clave_combine(before, cells[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return room->runs[PADDED(GROUP * ROUNDS - 1)];
}

// All of the tile's runs before this work-item's in a round; the very first has none that it may use.
#define RUNS_BEFORE(round)                                               \
    ((round) == 0 ? room.runs[PADDED(max((uint)get_local_id(0), 1U) - 1)] \
                  : (room.runs + PADDED(GROUP + (uint)get_local_id(0) - 1))[((round) - 1) * PADDED(GROUP)])
