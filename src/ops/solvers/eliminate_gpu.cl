// Factors a PANEL of columns on chip, with partial pivoting. A work-item keeps one row in local memory. Rows stay where
// they are until the end, and exchange only their places.
//
// With SEVERAL, more groups share a matrix, and agree on each pivot through `posts`. They wait for each other, so the host
// asks that only for one matrix, of a device that runs them all at once. Each word there carries its step, and steps take turns at two halves.

#ifdef SEVERAL
DEFINE_REDUCTION(team_best, Candidate, better, TEAM)

#define WORDS(Type) (sizeof(Type) / 4)
#define POST(Type, to, value)                                                                         \
    {                                                                                                 \
        const union { Type whole; uint words[WORDS(Type)]; } parts = {value};                         \
        UNROLLED for (int k = 0; k < WORDS(Type); ++k) (to)[k] = upsample((uint)row + 1, parts.words[k]); \
    }
#define AWAIT(Type, from, value)                                                 \
    {                                                                            \
        union { Type whole; uint words[WORDS(Type)]; } parts;                    \
        for (bool is_late = true; is_late;) {                                    \
            is_late = false;                                                     \
            UNROLLED for (int k = 0; k < WORDS(Type); ++k) {                     \
                const ulong word = (from)[k];                                    \
                parts.words[k] = word;                                           \
                is_late |= word >> 32 != row + 1;                                \
            }                                                                    \
        }                                                                        \
        value = parts.whole;                                                     \
    }
// A row has room for its items, and then for the candidate of the group with its number.
#define ITEM_POST(place, c) (posts + posts_at + ((place) * 2L + row % 2) * (PANEL * WORDS(SUM) + 4) + (c) * WORDS(SUM))
#define CANDIDATE_POST(group) ITEM_POST(group, PANEL)
#endif

KERNEL(GROUP)
eliminate(MATRICES(a), STRIDED(int, pivots), volatile global ulong* posts, const long posts_at, const int groups,
          const int rows, const int first, const int width) {
    local Candidate room[ROOM_CELLS];
    local SUM tile[PANEL][GROUP + 1], pivot_row[PANEL];
    local int pivot_place;
    const ulong matrix = get_group_id(0) / groups;
    const int id = get_local_id(0), group = get_group_id(0) - matrix * groups;
    LOCATE(a, matrix), LOCATE(pivots, matrix);
    a += first * a_column;
    int place = first + group * GROUP + id;
#pragma unroll 8
    for (int c = 0; c < PANEL; ++c) tile[c][id] = AT(a, min(place, rows - 1), min(c, width - 1));

#pragma unroll 1
    for (int j = 0; j < width; ++j) {
        const int row = first + j;
        const bool is_open = place >= row && place < rows;
        // The work-item comes along in the low bits of its place.
        const Candidate own = (Candidate)(AS(BITS, real_part(sizes(1, tile[j][id]))), place * GROUP + id);
        Candidate best = group_best(is_open ? own : (Candidate)(0, INT_MAX), room);
        const SUM item = tile[id % PANEL][best.y % GROUP];
#ifdef SEVERAL
        if (id == 0) POST(Candidate, CANDIDATE_POST(group), best)
        if (id < width && best.y != INT_MAX) POST(SUM, ITEM_POST(best.y / GROUP, id), item)
        if (id < TEAM) {
            for (int other = id; other < groups; other += TEAM) {
                Candidate posted;
                AWAIT(Candidate, CANDIDATE_POST(other), posted)
                best = better(best, posted);
            }
            best = team_best(best, room);
            if (id < width) AWAIT(SUM, ITEM_POST(best.y / GROUP, id), pivot_row[id])
        }
#else
        if (id < width) pivot_row[id] = item;
#endif
        if (id == 0) pivot_place = best.y / GROUP;
        synchronize();
        const int other = pivot_place;
        if (id == 0 && group == 0) AT(pivots, row, 0) = other;
        place = place == other ? row : (place == row ? other : place);
        if (place > row) {
            const SUM factor = is_zero(pivot_row[j]) ? tile[j][id] : quotient(tile[j][id], pivot_row[j]);
            tile[j][id] = factor;
#pragma unroll 4
            for (int c = j + 1; c < width; ++c) tile[c][id] = less_product(tile[c][id], pivot_row[c], factor);
        }
    }
    for (int c = 0; c < (place < rows ? width : 0); ++c) AT(a, place, c) = tile[c][id];
}
