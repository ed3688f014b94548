// The CPU shape of `top_k`. A work-item keeps the best keys so far in a heap, with the worst on top, so most keys cost
// one comparison. The heap lies in the output, and its values are places in the chunk until the end.

#define BATCH 32
#define IS_WORSE(key, place, i) \
    (ordered(key, flip) != ordered(heap[i], flip) ? ordered(key, flip) > ordered(heap[i], flip) : (place) > places[i])

// Puts a key in the hole at `i`, or as far below as it belongs.
ALWAYS_INLINE void sift_down(global KEY* heap, global VALUE* places, const uint size, uint i, const KEY key,
                             const VALUE place, const bits flip) {
    for (uint child = 2 * i + 1; child < size; i = child, child = 2 * i + 1) {
        if (child + 1 < size) child += IS_WORSE(heap[child + 1], places[child + 1], child);
        if (IS_WORSE(key, place, child)) break;
        heap[i] = heap[child];
        places[i] = places[child];
    }
    heap[i] = key;
    places[i] = place;
}

KERNEL(1)
choose(CHOICE_PARAMETERS) {
    LOCATE_CHUNK
    global KEY* const heap = sorted_keys;
    global VALUE* const places = sorted_values;
    for (uint i = wanted; i-- != 0;) sift_down(heap, places, wanted, i, keys[i], i, flip);

    bits worst = ordered(heap[0], flip);
    for (ulong first = wanted; first < size; first += BATCH) {
        if (first + BATCH <= size) {
            uint better = 0;
            prefetch_ahead(keys + first, PREFETCH_BYTES);
            for (int k = 0; k < BATCH; ++k) better |= ordered(keys[first + k], flip) < worst;
            if (better == 0) continue;
        }
        for (ulong i = first; i < min(first + BATCH, (ulong)size); ++i) {
            if (ordered(keys[i], flip) >= worst) continue;
            sift_down(heap, places, wanted, 0, keys[i], i, flip);
            worst = ordered(heap[0], flip);
        }
    }

    // Taking the heap apart puts equal keys in order.
    for (uint last = wanted; last-- != 0;) {
        const VALUE top = places[0];
        sift_down(heap, places, last, 0, heap[last], places[last], flip);
        WRITE_CHOSEN(last, top);
    }
}
