// How a tile learns what came before it, in the same launch. Tiles post their totals on a zeroed board, as the
// leaves of a tree with FAN children to a node, and the last tile under a node posts that node's. A tile's
// prefix is then the earlier siblings on its way to the root. No tile waits for another's prefix, and the order
// of combining is fixed, so floats give the same bits on every run.
//
// OpenCL promises no progress between groups. A tile that runs out of patience therefore does the work of the
// tile that it waits for, posts the very same bits, and starts again.
//
// In place, that stand-in may read items while their owner overwrites them. With HAS_FENCE it can tell. Without,
// the host first launches with TOTALS_ONLY, so that the launch that writes finds every node posted.
//
// The host defines FAN_BITS, SPAN (levels that are read at once), NODE_WORDS, PATIENCE, the pauses, REVERSED,
// TICKETS and HAS_FENCE.

#define FAN (1U << FAN_BITS)
#define CELL_WORDS ((sizeof(clave_cell) + 3) / 4)
#define TICKET_WORD 0
#define LENGTH_WORD 1
#define NODE(node) (board + 4 + (node) * NODE_WORDS)
#define NO_TILE UINT_MAX
#define TOTALS_ONLY (!HAS_FENCE && in_place)

#if GPU_SHAPE
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define group_barrier()
#endif

typedef union {
    clave_cell cell;
    uint words[CELL_WORDS];
} clave_words;

typedef struct {
    clave_cell seen[SPAN * FAN];
    clave_cell folded[SPAN];
    uint missing;  // 1 more than a tile to stand in for
} clave_lookout;

ALWAYS_INLINE void clave_post(global ulong* board, const ulong node, const clave_cell cell) {
    // Padding has no value, and a compiler may do anything with a word that holds some.
    clave_words both;
    for (int k = 0; k < CELL_WORDS; ++k) both.words[k] = 0;
    COPY_MEMBERS(both.cell, cell);
    for (int k = 0; k < CELL_WORDS; ++k) post_word(NODE(node) + k, both.words[k]);
}

ALWAYS_INLINE bool clave_peek(global ulong* board, const ulong node, uint patience, clave_cell* cell) {
    clave_words both;
    bool is_there;
    for (;; --patience) {
        is_there = true;
        for (int k = 0; k < CELL_WORDS; ++k)
            is_there &= peek_word(NODE(node) + k, &both.words[k]);
        if (is_there || patience == 0) break;
        if (PAUSE != 0) pause_for(PAUSE);
    }
    if (is_there) *cell = both.cell;
    return is_there;
}

// The tile of a group or a ticket. A test runs them backwards, so that every tile's predecessors stall.
#define TILE_OF(turn) (REVERSED ? tiles - 1 - (turn) : (turn))
#define NEXT_TICKET() (tiles == 1 ? 0 : TILE_OF(atomic_inc((global uint*)(board + TICKET_WORD))))

// Declares the tile of a GPU-shaped group. Where groups start far apart, each would otherwise stand in for long
// stretches of tiles that have not begun.
#if TICKETS
#define CLAIM_TILE(own)                               \
    local uint ticket;                                \
    if (get_local_id(0) == 0) ticket = NEXT_TICKET(); \
    group_barrier();                                  \
    const uint own = ticket
#else
#define CLAIM_TILE(own) const uint own = TILE_OF((uint)get_group_id(0))
#endif

// Posts the total of `tile`, which is the group's own or one that it stands in for. Gives the next tile to total,
// or NO_TILE once `prefix` holds all before its own; the first tile gets no prefix.
ALWAYS_INLINE uint clave_look_back(global ulong* board, const uint tiles, const uint tile, const uint own,
                                   const clave_cell found, const uint in_place, uint* patience,
                                   clave_cell* prefix, local clave_lookout* room) {
    const uint id = get_local_id(0);
    clave_cell total = found;
    if (id == 0 && tiles > 1) {
#if HAS_FENCE
        // In place, a tile overwrites its items only after it has posted, so a stand-in that read too late
        // finds the true total.
        if (in_place && tile != own) {
            device_fence();
            clave_peek(board, tile, 0, &total);
        }
        clave_post(board, tile, total);
        if (in_place) device_fence();
#else
        clave_post(board, tile, total);
#endif
    }
    if (id == 0) room->missing = 0;
    // Asking too soon only crowds the few cache lines that all tiles post to.
    if (FIRST_PAUSE != 0 && tile != 0 && tile % FAN != FAN - 1) pause_for(FIRST_PAUSE);
    group_barrier();

    uint first = 0, nodes = tiles, place = tile, shift = 0, missing = 0;
    bool closes = place % FAN == FAN - 1, has_prefix = false;
    while (place != 0 && missing == 0 && (closes || tile == own)) {
        // A node is posted before its own level is read, or all tiles would form one chain.
        const uint levels = closes ? 1 : SPAN;
        for (uint t = id; t < levels * FAN; t += GROUP) {
            uint start = first;
            for (uint level = 0; level < t / FAN; ++level) start += nodes >> level * FAN_BITS;
            const uint mine = place >> t / FAN * FAN_BITS, node = mine - mine % FAN + t % FAN;
            clave_cell cell;
            if (node >= mine) continue;
            if (clave_peek(board, start + node, *patience, &cell)) {
                room->seen[t] = cell;
            } else {
                atomic_max(&room->missing, (node + 1) << (shift + t / FAN * FAN_BITS));
            }
        }
        group_barrier();
        missing = room->missing;
        for (uint level = id; level < levels && missing == 0; level += GROUP) {
            const uint siblings = (place >> level * FAN_BITS) % FAN;
            if (siblings == 0) continue;
            clave_cell sum = room->seen[level * FAN];
#if HAS_PTX
#pragma unroll 8  // so that loads overlap
#endif
            for (uint k = 1; k < siblings; ++k) sum = clave_combine(sum, room->seen[level * FAN + k]);
            room->folded[level] = sum;
        }
        group_barrier();
        for (uint level = 0; level < levels && missing == 0; ++level) {
            if (place % FAN != 0) {
                *prefix = has_prefix ? clave_combine(room->folded[level], *prefix) : room->folded[level];
                has_prefix = true;
            }
            first += nodes;
            nodes >>= FAN_BITS;
            place >>= FAN_BITS;
            shift += FAN_BITS;
        }
        if (closes && missing == 0 && id == 0) {
            total = clave_combine(room->folded[0], total);
            clave_post(board, first + place, total);
        }
        closes = closes && place % FAN == FAN - 1;
    }
    if (missing != 0) *patience = 0;
    return missing != 0 ? missing - 1 : (tile == own ? NO_TILE : own);
}
