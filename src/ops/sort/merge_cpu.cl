// The CPU shape of the merge sort. With a width of 1, each work-item sorts one piece, which stays in its
// cache. With more, runs of that width merge in pairs, and each work-item makes one piece of the output, so
// that the last merges have work for all cores too. Every item is written once whatever LESS answers.

#define KEY_AT(i) keys[i]
#ifdef VALUE_TYPE
#define MOVE(to, from) (new_keys[to] = keys[from], new_values[to] = values[from])
#define ARRAYS keys, new_keys, values, new_values
#else
#define MOVE(to, from) (new_keys[to] = keys[from])
#define ARRAYS keys, new_keys
#endif
#define SWAP(type, x, y)        \
    {                           \
        type const swapped = x; \
        x = y;                  \
        y = swapped;            \
    }

// Each choice waits for the one before, so merging from both ends at once gives the core two chains to
// overlap.
ALWAYS_INLINE void clave_merge(global const KEY_TYPE* restrict keys, global KEY_TYPE* restrict new_keys,
#ifdef VALUE_TYPE
                               global const VALUE_TYPE* restrict values,
                               global VALUE_TYPE* restrict new_values,
#endif
                               ulong a, ulong a_end, ulong b, ulong b_end, ulong to) {
    while (a < a_end && b < b_end) {
        // Neither end can leave a run in so few steps, so none checks a bound.
        const ulong steps = min(a_end - a, b_end - b);
        const ulong to_last = to + (a_end - a) + (b_end - b) - 1;
        ulong a_first = a, b_first = b, a_last = a_end - 1, b_last = b_end - 1;
        for (ulong step = 0; step < steps; ++step) {
            const ulong b_leads = LESS(keys[b_first], keys[a_first]);
            const ulong a_trails = LESS(keys[b_last], keys[a_last]);
            // Masks, since the compiler would turn a choice into a branch that no core can predict.
            const ulong first = a_first ^ ((a_first ^ b_first) & -b_leads);
            const ulong last = b_last ^ ((b_last ^ a_last) & -a_trails);
            MOVE(to + step, first);
            MOVE(to_last - step, last);
            a_first += 1 - b_leads;
            b_first += b_leads;
            a_last -= a_trails;
            b_last -= 1 - a_trails;
        }
        // The ends cross only if LESS is no order. The rest is then copied as it is.
        if (a_first > a_last + 1 || b_first > b_last + 1) break;
        a = a_first, b = b_first, a_end = a_last + 1, b_end = b_last + 1;
        to += steps;
    }
    for (; a < a_end; ++a, ++to) MOVE(to, a);
    for (; b < b_end; ++b, ++to) MOVE(to, b);
}

// `piece` and `width` are powers of two. With `pairs_in_place`, the first level changes no buffer, which is
// how the host has the last level end in the user's.
KERNEL(1)
clave_merge_sort(SORT_PARAMETERS, const ulong piece, ulong width, const uint pairs_in_place) {
    APPLY_OFFSETS;
    const ulong first = get_group_id(0) * piece;
    const ulong last = min(first + piece, count);

    if (width == 1) {
        if (pairs_in_place) {
            for (ulong i = first; i + 1 < last; i += 2) {
                const ulong swaps = LESS(keys[i + 1], keys[i]);
                SWAP(KEY_TYPE, keys[i], keys[i + swaps])
                WITH_VALUES(SWAP(VALUE_TYPE, values[i], values[i + swaps]))
            }
            width = 2;
        }
        for (; width < piece; width *= 2) {
            for (ulong a = first; a < last; a += 2 * width) {
                const ulong b = min(a + width, last);
                clave_merge(ARRAYS, a, b, b, min(b + width, last), a);
            }
            SWAP(global KEY_TYPE*, keys, new_keys)
            WITH_VALUES(SWAP(global VALUE_TYPE*, values, new_values))
        }
        return;
    }

    // Halving the output down to this piece, each time within the half before, makes all pieces agree.
    ulong to = first & -(2 * width);
    ulong a = to, a_end = min(a + width, count), b = a_end, b_end = min(b + width, count);
    for (ulong taken = width; taken >= piece; taken /= 2) {
        if (to + taken >= count) continue;
        ulong a_split;
        FIND_SPLIT(ulong, a_split, KEY_AT, a, a_end, b, b_end, taken)
        const ulong b_split = b + taken - (a_split - a);
        if (first < to + taken) {
            a_end = a_split, b_end = b_split;
        } else {
            a = a_split, b = b_split;
            to += taken;
        }
    }
    clave_merge(ARRAYS, a, a_end, b, b_end, to);
}
