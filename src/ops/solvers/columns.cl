// Work on the columns of a workspace, which a group or a team of it takes in whole vectors. One source serves both
// shapes, since on a CPU the group is one work-item with wide vectors. The host defines LANE_ROWS, each lane's row
// within a vector.

#define COLUMN(name, j) ((global Vector*)(name + (j) * name##_column))
// For each lane of a column's vector i, how far it lies below a row. Only the sign is exact.
#define DEPTHS(i, row) ((Vector)(LANE_ROWS) + (REAL)((i) * WIDTH - (row)))

#if IS_COMPLEX
#define add_items(v) ((SUM)(JOIN(add_lanes, WIDTH)((v).even), JOIN(add_lanes, WIDTH)((v).odd)))
#else
#define add_items(v) JOIN(add_lanes, WIDTH)(v)
#endif

// Defines a function that all of a group call, and that gives each `span` neighbours the combination of their cells. One
// over the whole group also orders its accesses to memory.
#if HAS_PTX && GROUP > 32

#define ROOM_CELLS (GROUP / 32)
#define ACROSS_LANES(Cell, combine, cell, span)                                                       \
    UNROLLED for (int distance = 1; distance < (span); distance *= 2) {                               \
        union {                                                                                       \
            Cell cell;                                                                                \
            uint words[sizeof(Cell) / 4];                                                             \
        } other = {cell};                                                                             \
        UNROLLED for (int k = 0; k < sizeof(Cell) / 4; ++k) other.words[k] = warp_across(other.words[k], distance); \
        cell = combine(cell, other.cell);                                                             \
    }
#define DEFINE_REDUCTION(name, Cell, combine, span)              \
    ALWAYS_INLINE Cell name(Cell cell, local Cell* room) {       \
        ACROSS_LANES(Cell, combine, cell, 32)                    \
        if (span == 32) return cell;                             \
        if (get_local_id(0) % 32 == 0) room[get_local_id(0) / 32] = cell; \
        synchronize();                                           \
        cell = room[get_local_id(0) % ROOM_CELLS];               \
        ACROSS_LANES(Cell, combine, cell, ROOM_CELLS)            \
        synchronize();                                           \
        return cell;                                             \
    }

#else

#define ROOM_CELLS GROUP
#define DEFINE_REDUCTION(name, Cell, combine, span)                                       \
    ALWAYS_INLINE Cell name(Cell cell, local Cell* room) {                                \
        const int id = get_local_id(0);                                                   \
        room[id] = cell;                                                                  \
        synchronize();                                                                    \
        _Pragma("unroll 1") for (int distance = span / 2; distance != 0; distance /= 2) { \
            if (id % span < distance) room[id] = combine(room[id], room[id + distance]);  \
            synchronize();                                                                \
        }                                                                                 \
        cell = room[id - id % span];                                                      \
        synchronize();                                                                    \
        return cell;                                                                      \
    }

#endif

#define plus(a, b) ((a) + (b))
DEFINE_REDUCTION(group_sum, SUM, plus, GROUP)
DEFINE_REDUCTION(team_sum, SUM, plus, TEAM)

// A work-item's part of x^H y.
ALWAYS_INLINE SUM partial_dot(global const Vector* x, global const Vector* y, const int first, const int end,
                              const int step) {
    Vector sums = 0;
#pragma unroll 4
    for (int i = first; i < end; i += step) sums = multiply_add(WIDTH, conjugate(WIDTH, x[i]), y[i], sums);
    return add_items(sums);
}
