// One pass of a radix sort in one sweep over the keys. A group counts a tile's digits and posts the counts, orders
// the tile in local memory, looks back for how many of each digit came before, and writes each digit's keys side
// by side. Each warp ranks a stretch of its own, 32 neighbours at a time, which keeps the sort stable.
//
// The host defines GROUP (at least DIGITS), ITEMS, POSITION, PATIENCE, REVERSED and TICKETS; and ALONE for a single
// tile, which goes through all passes in place; and ROWS for several rows of `count` keys, each of one portion.

#define TILE (GROUP * ITEMS)
#define SLOT(k) (id / WARP * WARP * ITEMS + (k) * WARP + id % WARP)

// A tile's status for a digit: 0, or one of these flags and a count.
#define OWN_COUNT (1U << 30)
#define RUNNING_COUNT (2U << 30)
#define LOOKS (HAS_PTX ? 4 : 2)  // loads in flight; without PTX they are atomics, which crowd each other

#if HAS_PTX && WARP == 32
#define UNROLLED _Pragma("unroll")
#define in_step() warp_barrier()
#else
#define UNROLLED
#define in_step() barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define BALLOTS (HAS_PTX && WARP == 32)

typedef struct {
    union {
        KEY keys[TILE];
        WITH_VALUES(VALUE values[TILE];)
    } staged;
    uint next[WARPS][DIGITS];  // a warp's count of a digit, and then its next place in the tile
#if !BALLOTS
    uint lanes[WARPS][DIGITS];
#endif
    POSITION shifts[DIGITS];  // from a place in the tile to one in the output
    uint sums[GROUP_SCAN_CELLS];
    uint stalled;
} Room;

// The next place for a digit, taken in the order of the warp's lanes.
ALWAYS_INLINE uint take_place(const uint digit, local Room* room) {
    const uint lane = get_local_id(0) % WARP, warp = get_local_id(0) / WARP;
#if BALLOTS
    uint peers = ~0U;
#pragma unroll
    for (uint bit = 0; bit < DIGIT_BITS; ++bit) peers &= warp_agreeing(digit, 1U << bit);
#else
    atomic_or(&room->lanes[warp][digit], 1U << lane);
    in_step();
    const uint peers = room->lanes[warp][digit];
#endif
    const uint place = room->next[warp][digit] + popcount(peers & ((1U << lane) - 1));
    in_step();
    if (peers >> lane == 1) {
        room->next[warp][digit] = place + 1;
#if !BALLOTS
        room->lanes[warp][digit] = 0;
#endif
    }
    in_step();
    return place;
}

// How many keys of this work-item's digit lie in earlier tiles. OpenCL promises no progress between groups, so
// when patience runs out the group counts the stalled tile's digits itself.
ALWAYS_INLINE uint look_back(global uint* status, const uint tile, global const KEY* keys, const uint shift,
                             const bits flip, local Room* room) {
    const uint id = get_local_id(0);
    uint sum = 0, unread = id < DIGITS ? tile : 0, stalled;
    for (uint patience = PATIENCE + 1;; patience = 1) {
        while (unread != 0 && patience != 0) {
            uint words[LOOKS];
#pragma unroll
            for (uint k = 0; k < LOOKS; ++k) words[k] = peek_status(status + (max(unread, k + 1) - k - 1) * DIGITS + id);
            bool goes_on = true;
#pragma unroll
            for (uint k = 0; k < LOOKS; ++k) {
                goes_on = goes_on && words[k] != 0 && unread != 0;
                sum += goes_on ? words[k] % OWN_COUNT : 0;
                if (goes_on) unread = words[k] >= RUNNING_COUNT ? 0 : unread - 1;
            }
            patience -= words[0] == 0;
        }
        if (unread != 0) atomic_max(&room->stalled, unread);
        barrier(CLK_LOCAL_MEM_FENCE);
        stalled = room->stalled;
        if (stalled == 0) break;

        if (id < DIGITS) room->next[0][id] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 0) room->stalled = 0;
        for (uint k = id; k < TILE; k += GROUP)
            atomic_inc(&room->next[0][DIGIT_OF(keys[(stalled - 1) * TILE + k], shift)]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (unread == stalled) {
            atomic_cmpxchg(status + --unread * DIGITS + id, 0, OWN_COUNT | room->next[0][id]);
            sum += room->next[0][id];
        }
    }
    return sum;
}

// `keys` and `values` start at the portion, and `starts` gives its place in the output for each digit.
ALWAYS_INLINE void sweep_tile(PASS_PARAMETERS, const uint count, const uint tile, const bool is_whole,
                              const uint shift, const bits flip, global uint* status, global ulong* starts,
                              local Room* room) {
    LOCATE_PASS
    const uint id = get_local_id(0), first = tile * TILE, length = is_whole ? TILE : min(count - first, (uint)TILE);
    bits held[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; ++k) held[k] = (keys + first)[is_whole ? SLOT(k) : min(SLOT(k), length - 1)];
    // Slots past the end come last anyway, so the last digit keeps them there.
#define HELD_DIGIT(k) (is_whole || SLOT(k) < length ? DIGIT_OF(held[k], shift) : DIGITS - 1)
    for (uint digit = id % WARP; digit < DIGITS; digit += WARP) {
        room->next[id / WARP][digit] = 0;
#if !BALLOTS
        room->lanes[id / WARP][digit] = 0;
#endif
    }
    if (id == 0) room->stalled = 0;
    in_step();
    UNROLLED for (uint k = 0; k < ITEMS; ++k) atomic_inc(&room->next[id / WARP][HELD_DIGIT(k)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint total = 0;
    if (id < DIGITS) {
        for (uint warp = 0; warp < WARPS; ++warp) total += room->next[warp][id];
        if (!ALONE) post_status(status + tile * DIGITS + id, OWN_COUNT | total);
    }
    const uint scanned = clave_group_scan(total, room->sums), start = id == 0 ? 0 : scanned;
    for (uint warp = 0, place = start; warp < WARPS && id < DIGITS; ++warp) {
        const uint own = room->next[warp][id];
        room->next[warp][id] = place;
        place += own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    WITH_VALUES(uint places[ITEMS];)
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
        const uint place = take_place(HELD_DIGIT(k), room);
        room->staged.keys[place] = held[k];
        WITH_VALUES(places[k] = place;)
    }
#ifdef VALUE
    VALUE moved[ITEMS];
    UNROLLED for (uint k = 0; k < ITEMS; ++k) moved[k] = (values + first)[is_whole ? SLOT(k) : min(SLOT(k), length - 1)];
#endif

#if ALONE
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#define TARGET(key, place) (place)
#else
    const ulong digit_start = id < DIGITS ? starts[id] : 0;
    const uint before = look_back(status, tile, keys, shift, flip, room);
    if (id < DIGITS) {
        post_status(status + tile * DIGITS + id, RUNNING_COUNT | (before + total));
        room->shifts[id] = digit_start + before - start;
        if (!ROWS && first + length == count) starts[PASSES * DIGITS + id] = digit_start + before + total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#define TARGET(key, place) ((POSITION)(room->shifts[DIGIT_OF(key, shift)] + (place)))
#endif

    WITH_VALUES(POSITION targets[ITEMS];)
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
        const uint place = k * GROUP + id;
        const KEY key = room->staged.keys[place];
        const POSITION target = TARGET(key, place);
        if (is_whole || place < length) sorted_keys[target] = key;
        WITH_VALUES(targets[k] = target;)
    }
#ifdef VALUE
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) room->staged.values[places[k]] = moved[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint k = 0; k < ITEMS; ++k) {
        if (is_whole || k * GROUP + id < length) sorted_values[targets[k]] = room->staged.values[k * GROUP + id];
    }
#endif
}

KERNEL(GROUP)
sweep(PASS_PARAMETERS, const uint count, const ulong flip
#if !ALONE
      , const uint shift, global uint* status, global ulong* starts, const ulong starts_at,
      global const ulong* flags, const uint flag
#endif
) {
    local Room room;
#if !ALONE
    if (flags != 0 && flags[flag] == 0) return;
#endif
#define SWEEP(tile, is_whole, status, starts) \
    sweep_tile(PASS_ARGUMENTS, count, tile, is_whole, shift, flip, status, starts, &room)
#define MOVE_TO_ROW(row)                      \
    keys_at += (ulong)(row) * count;          \
    sorted_keys_at += (ulong)(row) * count;   \
    WITH_VALUES(values_at += (ulong)(row) * count; sorted_values_at += (ulong)(row) * count;)
#if ALONE
    MOVE_TO_ROW(get_group_id(0))
    for (uint shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        SWEEP(0, false, 0, 0);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
#else
#if TICKETS
    // Where groups start far apart, each would otherwise count long stretches of tiles that have not begun.
    local uint turn;
    if (get_local_id(0) == 0) turn = atomic_inc(status + get_num_groups(0) * DIGITS);
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    const size_t turn = get_group_id(0);
#endif
    uint tile = REVERSED ? get_num_groups(0) - 1 - turn : turn;
#if ROWS
    const uint tiles = (count + TILE - 1) / TILE, row = tile / tiles;
    tile -= row * tiles;
    MOVE_TO_ROW(row)
    status += (ulong)row * tiles * DIGITS;
    starts += (ulong)row * PASSES * DIGITS;
#endif
    // A second copy of the code spares whole tiles the checks, where compiling it is quick.
    if (HAS_PTX && (tile + 1) * TILE <= count) {
        SWEEP(tile, true, status, starts + starts_at);
    } else {
        SWEEP(tile, false, status, starts + starts_at);
    }
#endif
}
