// The GPU shape of the merge sort, of which the host picks one kernel a program. A group first sorts a tile
// in local memory. Each later pass merges runs of `run_tiles` tiles in pairs: a work-item finds where each
// tile of the output starts in its two runs, and then a group makes that tile, so that all groups have equal
// work. Where LESS is no order, a pass's tiles may not fit together. It then only copies, so that no item is
// lost.

// The `run_tiles` of the last such pass, in the word before the tiles' starts.
#define BROKEN_PASS ((global uint*)splits)

#ifdef SORT_TILES

// It may work in place. `splits` is null for a single tile.
KERNEL(GROUP)
clave_sort_tiles(SORT_PARAMETERS, global ulong* splits) {
    local WORD_TYPE tile[TILE * WORDS];
    local ushort orders[2 * TILE];
    local ushort starts[MERGERS];
    local uint has_gap;
    APPLY_OFFSETS;
    const uint id = get_local_id(0);
    const ulong first = (ulong)get_group_id(0) * TILE;
    const uint length = min((ulong)TILE, count - first);
    const clave_source source = {first, first + length, length, length};
    if (id == 0) has_gap = 0;
    if (id == 0 && first == TILE) *BROKEN_PASS = 0;
    clave_load(tile, keys, source);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    const uint own = id * PER_ITEM;
    if (own < length) {
        // Exchanging only neighbours keeps equal keys in order, and all indices constant.
        KEY_TYPE held[PER_ITEM];
        uint places[PER_ITEM];
#pragma unroll
        for (uint k = 0; k < PER_ITEM; ++k) {
            places[k] = min(own + k, length - 1);
            held[k] = KEY_IN(tile, places[k]);
        }
#pragma unroll
        for (uint sweep = 0; sweep < PER_ITEM; ++sweep) {
#pragma unroll
            for (uint k = sweep % 2; k + 1 < PER_ITEM; k += 2) {
                const KEY_TYPE left = held[k], right = held[k + 1];
                const uint place = places[k];
                if ((own + k + 1 < length) & LESS(right, left)) {
                    held[k] = right, held[k + 1] = left;
                    places[k] = places[k + 1], places[k + 1] = place;
                }
            }
        }
#pragma unroll
        for (uint k = 0; k < PER_ITEM; ++k) orders[own + k] = places[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint current = 0;
    for (uint team = 1; team * PER_ITEM < length; team *= 2) {
        const uint begin = (id & -(2 * team)) * PER_ITEM;
        const uint middle = min(begin + team * PER_ITEM, length);
        const int stop = clave_merge_places(tile, true, orders + current, orders + (TILE - current), starts,
                                            begin, middle, min(middle + team * PER_ITEM, length));
        current = clave_all_met(stop, starts, &has_gap) ? TILE - current : current;
    }
    clave_store_keys(new_keys + first * WORDS, tile, true, orders + current, length);
    WITH_VALUES(clave_move_values(new_values + first, values, true, orders + current, source));
}

#else

// A tile of the output, from `first` to `last`, and the two runs that it comes from.
typedef struct {
    ulong first, last, begin, middle, end;
} clave_pair;

ALWAYS_INLINE clave_pair clave_pair_of(const ulong tile, const ulong run_tiles, const ulong count) {
    const ulong begin = (tile & -(2 * run_tiles)) * TILE;
    return (clave_pair){tile * TILE, min((tile + 1) * TILE, count), begin,
                        min(begin + run_tiles * TILE, count), min(begin + 2 * run_tiles * TILE, count)};
}

ALWAYS_INLINE bool clave_fits(const clave_pair pair, const ulong a, const ulong a_end) {
    return a <= a_end && a_end - a <= pair.last - pair.first;
}

#endif
#ifdef FIND_SPLITS

#define KEY_AT(i) (((global const KEY_TYPE*)keys)[i])

KERNEL(GROUP)
clave_find_splits(SORT_PARAMETERS, global ulong* splits, const ulong run_tiles) {
    APPLY_OFFSETS;
    const ulong tile = get_global_id(0);
    if (tile * TILE >= count) return;
    const clave_pair pair = clave_pair_of(tile, run_tiles, count);
    // The second search repeats the neighbour's first, so it reads from the cache.
    ulong a, a_end;
    FIND_SPLIT(ulong, a, KEY_AT, pair.begin, pair.middle, pair.middle, pair.end, pair.first - pair.begin)
    FIND_SPLIT(ulong, a_end, KEY_AT, pair.begin, pair.middle, pair.middle, pair.end, pair.last - pair.begin)
    splits[1 + tile] = a;
    if (!clave_fits(pair, a, a_end)) atomic_xchg(BROKEN_PASS, (uint)run_tiles);
}

#endif
#ifdef MERGE_TILES

KERNEL(GROUP)
clave_merge_tiles(SORT_PARAMETERS, global ulong* splits, const ulong run_tiles) {
    local WORD_TYPE tile[TILE * WORDS];
    local ushort order[TILE];
    local ushort starts[MERGERS];
    local uint has_gap;
    APPLY_OFFSETS;
    const clave_pair pair = clave_pair_of(get_group_id(0), run_tiles, count);
    const uint length = pair.last - pair.first;
    const ulong a = splits[1 + get_group_id(0)];
    const ulong a_end = pair.last == pair.end ? pair.middle : splits[2 + get_group_id(0)];
    // Checking again keeps to the bounds even if LESS answers one question in two ways.
    const bool merges = (*BROKEN_PASS != (uint)run_tiles) & clave_fits(pair, a, a_end);
    const clave_source source = {merges ? a : pair.first, merges ? pair.middle + pair.first - a : pair.last,
                                 merges ? (uint)(a_end - a) : length, length};
    if (get_local_id(0) == 0) has_gap = 0;
    clave_load(tile, keys, source);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int stop = clave_merge_places(tile, false, order, order, starts, 0, source.from_a, length);
    const bool is_merged = clave_all_met(stop, starts, &has_gap);
    clave_store_keys(new_keys + pair.first * WORDS, tile, is_merged, order, length);
    WITH_VALUES(clave_move_values(new_values + pair.first, values, is_merged, order, source));
}

#endif
