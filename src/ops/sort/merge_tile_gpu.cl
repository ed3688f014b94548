// What a group of the merge sort does with a tile. The keys stay where they land in local memory, and only
// their 16-bit places are merged, so that a key of any size, and its value, moves once a launch. The host
// defines GROUP, TILE, PER_ITEM, and WORD_TYPE, the widest type of which a key is a whole number. Each
// work-item orders PER_ITEM places; large keys make a tile so short that some only help to move them.

#define MERGERS (TILE / PER_ITEM)
#define KEY_IN(tile, place) (*(local const KEY_TYPE*)((tile) + (place) * WORDS))

// A tile's items: `from_a` of them from `a`, then the others from `b`.
typedef struct {
    ulong a, b;
    uint from_a, length;
} clave_source;

ALWAYS_INLINE void clave_load(local WORD_TYPE* tile, global const WORD_TYPE* keys,
                              const clave_source source) {
    global const WORD_TYPE* a = keys + source.a * WORDS;
    global const WORD_TYPE* b = keys + (source.b - source.from_a) * WORDS;
    const uint words = source.length * WORDS;
    for (uint first = get_local_id(0); first < words; first += PER_ITEM * GROUP) {
        // All loads are in flight before the first is needed.
        WORD_TYPE loaded[PER_ITEM];
#pragma unroll
        for (uint k = 0; k < PER_ITEM; ++k) {
            const uint i = min(first + k * GROUP, words - 1);
            loaded[k] = (i < source.from_a * WORDS ? a : b)[i];
        }
#pragma unroll
        for (uint k = 0; k < PER_ITEM; ++k) {
            if (first + k * GROUP < words) tile[first + k * GROUP] = loaded[k];
        }
    }
}

// Unless `has_order`, places are in their first order.
#define PLACE(i) (has_order ? order[i] : (i))
#define TILE_KEY(i) KEY_IN(tile, PLACE(i))

// Makes this work-item's places of the merge of [begin, middle) and [middle, end), and notes where in the
// first run it started. Gives where it stopped, or -1 if no work-item goes on from there.
ALWAYS_INLINE int clave_merge_places(local const WORD_TYPE* tile, const bool has_order,
                                     local const ushort* order, local ushort* merged, local ushort* starts,
                                     const uint begin, const uint middle, const uint end) {
    const uint to = get_local_id(0) * PER_ITEM;
    if (to >= end) return -1;
    uint a;
    FIND_SPLIT(uint, a, TILE_KEY, begin, middle, middle, end, to - begin)
    starts[get_local_id(0)] = a;
    uint b = middle + to - a;
    uint a_place = PLACE(min(a, end - 1)), b_place = PLACE(min(b, end - 1));
    KEY_TYPE a_key = KEY_IN(tile, a_place), b_key = KEY_IN(tile, b_place);
#pragma unroll
    for (uint k = 0; k < PER_ITEM; ++k) {
        const bool takes_b = (b < end) & ((a >= middle) | LESS(b_key, a_key));
        // Only a tile's last work-item can pass `end`, into places that nothing reads.
        merged[to + k] = takes_b ? b_place : a_place;
        if (k == PER_ITEM - 1) {
            a += !takes_b;
        } else {
            const uint place = PLACE(min(takes_b ? ++b : ++a, end - 1));
            const KEY_TYPE key = KEY_IN(tile, place);
            if (takes_b) {
                b_place = place, b_key = key;
            } else {
                a_place = place, a_key = key;
            }
        }
    }
    return to + PER_ITEM < end ? (int)a : -1;
}

// Whether each work-item stopped where the next started. If not, LESS is no order and some place was taken
// twice, so the caller keeps the order that it had. The whole group calls this.
ALWAYS_INLINE bool clave_all_met(const int stop, local const ushort* starts, local uint* has_gap) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (stop >= 0 && stop != starts[get_local_id(0) + 1]) atomic_or(has_gap, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *has_gap == 0;
}

ALWAYS_INLINE void clave_store_keys(global WORD_TYPE* keys, local const WORD_TYPE* tile, const bool has_order,
                                    local const ushort* order, const uint length) {
#pragma unroll 4
    for (uint i = get_local_id(0); i < length * WORDS; i += GROUP)
        keys[i] = tile[PLACE(i / WORDS) * WORDS + i % WORDS];
}

#ifdef VALUE_TYPE
// The whole group calls this. It may work in place.
ALWAYS_INLINE void clave_move_values(global VALUE_TYPE* to, global const VALUE_TYPE* values,
                                     const bool has_order, local const ushort* order,
                                     const clave_source source) {
    VALUE_TYPE loaded[PER_ITEM];
#pragma unroll
    for (uint k = 0; k < PER_ITEM; ++k) {
        const uint place = PLACE(min((uint)get_local_id(0) + k * GROUP, source.length - 1));
        loaded[k] = values[place + (place < source.from_a ? source.a : source.b - source.from_a)];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < PER_ITEM; ++k) {
        const uint i = get_local_id(0) + k * GROUP;
        if (i < source.length) to[i] = loaded[k];
    }
}
#endif
