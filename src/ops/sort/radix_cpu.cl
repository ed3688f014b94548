// The CPU shape of a radix sort. In each pass every work-item counts the digits of one long block, and in a second
// launch moves its keys. A short array, or each of several rows, goes through all passes in one work-item.

#define BATCH 8

// The bits in which some key differs from the array's first; `is_sorted` says whether the keys are in order, also
// with the one before `first`.
ALWAYS_INLINE bits survey(global const KEY* keys, const ulong first, const ulong stop, const bits flip,
                          bool* is_sorted) {
    bits varying = 0, descents = 0;
    for (ulong i = max(first, 1UL); i < stop; ++i) {
        varying |= ordered(keys[i], flip) ^ ordered(keys[0], flip);
        descents |= ordered(keys[i], flip) < ordered(keys[i - 1], flip);
    }
    *is_sorted = descents == 0;
    return varying;
}

// Counts alternate between four tables, so that a run of one digit does not wait on one counter.
ALWAYS_INLINE void count_digits(global const KEY* keys, const ulong count, const uint shift, const bits flip,
                                ulong* counts) {
    // Rusticl takes minutes to compile an initialiser of this size.
    uint tables[4][DIGITS + 16];
    for (int k = 0; k < 4; ++k) {
        for (uint d = 0; d < DIGITS + 16; ++d) tables[k][d] = 0;
    }
    ulong i = 0;
    for (; i + BATCH <= count; i += BATCH) {
        uint digits[BATCH];
        prefetch_ahead(keys + i, PREFETCH_BYTES / 4);
#pragma unroll
        for (int k = 0; k < BATCH; ++k) digits[k] = DIGIT_OF(keys[i + k], shift);
#pragma unroll
        for (int k = 0; k < BATCH; ++k) ++tables[k % 4][digits[k]];
    }
    for (; i < count; ++i) ++tables[0][DIGIT_OF(keys[i], shift)];
    for (uint d = 0; d < DIGITS; ++d) counts[d] = tables[0][d] + tables[1][d] + tables[2][d] + tables[3][d];
}

// Moves each item straight to its place, which is the fastest way while the arrays are in the cache.
ALWAYS_INLINE void move_directly(PASS_PARAMETERS, const ulong first, const ulong stop, const uint shift,
                                 const bits flip, ulong* next) {
    LOCATE_PASS
    for (ulong i = first; i < stop; ++i) {
        const KEY key = keys[i];
        const ulong place = next[DIGIT_OF(key, shift)]++;
        sorted_keys[place] = key;
        WITH_VALUES(sorted_values[place] = values[i];)
    }
}

#if STAGE == 0

#define SWAP(type, a, b)     \
    {                        \
        type const was = a;  \
        a = b;               \
        b = was;             \
    }

#define MOST_RANKED 64

// Each key goes to the place that counts those before it, which takes no branch and no table.
ALWAYS_INLINE void sort_by_ranks(PASS_PARAMETERS, const uint count, const bits flip) {
    LOCATE_PASS
    bits held[MOST_RANKED];
    for (uint i = 0; i < count; ++i) {
        held[i] = ordered(sorted_keys[i] = keys[i], flip);
        WITH_VALUES(sorted_values[i] = values[i];)
    }
    for (uint i = 0; i < count; ++i) {
        uint place = 0;
        for (uint j = 0; j < count; ++j) place += held[j] < held[i] | (held[j] == held[i] & j < i);
        keys[place] = sorted_keys[i];
        WITH_VALUES(values[place] = sorted_values[i];)
    }
}

ALWAYS_INLINE void sort_by_digits(PASS_PARAMETERS, const ulong count, const bits flip) {
    bool is_sorted, is_swapped = false;
    const bits varying = survey(keys + keys_at, 0, count, flip, &is_sorted);
    for (uint shift = 0; shift < KEY_BITS && !is_sorted; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0) continue;
        ulong next[DIGITS];
        count_digits(keys + keys_at, count, shift, flip, next);
        for (ulong d = 0, start = 0; d < DIGITS; ++d) {
            start += next[d];
            next[d] = start - next[d];
        }
        move_directly(PASS_ARGUMENTS, 0, count, shift, flip, next);
        SWAP(global KEY*, keys, sorted_keys)
        SWAP(ulong, keys_at, sorted_keys_at)
        WITH_VALUES(SWAP(global VALUE*, values, sorted_values) SWAP(ulong, values_at, sorted_values_at))
        is_swapped = !is_swapped;
    }
    LOCATE_PASS
    for (ulong i = 0; is_swapped && i < count; ++i) {
        sorted_keys[i] = keys[i];
        WITH_VALUES(sorted_values[i] = values[i];)
    }
}

// A work-item takes its share of the rows, and has `spare` items on the other side.
KERNEL(1)
sort_alone(PASS_PARAMETERS, const ulong count, const ulong flip, const ulong rows, const ulong spare,
           const ulong short_row) {
    const ulong worker = get_group_id(0), first = worker * rows / get_num_groups(0);
    keys_at += first * count;
    sorted_keys_at += worker * spare;
    WITH_VALUES(values_at += first * count; sorted_values_at += worker * spare;)
    for (ulong row = first; row < (worker + 1) * rows / get_num_groups(0); ++row) {
        if (count <= short_row) {
            sort_by_ranks(PASS_ARGUMENTS, count, flip);
        } else {
            sort_by_digits(PASS_ARGUMENTS, count, flip);
        }
        keys_at += count;
        WITH_VALUES(values_at += count;)
    }
}

#elif STAGE == 1

// `counts` gets a row for each block. For the first pass, `findings` gets the block's survey, in two words.
KERNEL(1)
count_block(global const KEY* keys, const ulong keys_at, const ulong count, const ulong flip, const uint shift,
            const ulong block_length, global ulong* counts, global ulong* findings) {
    const ulong block = get_group_id(0), first = block * block_length, stop = min(first + block_length, count);
    ulong own[DIGITS];
    count_digits(keys + keys_at + first, stop - first, shift, flip, own);
    for (uint d = 0; d < DIGITS; ++d) counts[block * DIGITS + d] = own[d];
    if (shift != 0) return;
    bool is_sorted;
    findings[2 * block] = survey(keys + keys_at, first, stop, flip, &is_sorted);
    findings[2 * block + 1] = is_sorted;
}

#else

// Past the cache, items gather in a row for each digit, and leave it as whole lines. Written one by one, each line
// would be read first, and evenly spaced streams would evict each other. A row has room for a batch more, so that
// only one branch a batch depends on the data.
#define ROW (sizeof(KEY) WITH_VALUES(+sizeof(VALUE)) <= 4 ? 128 : 64)

// Writes a row's items from `begin` to `end`. `at` is where its item 0 would lie in the buffer.
#define FLUSH(type, buffer, at, row, begin, end)                                                     \
    if ((begin) == 0 && (end) == ROW && (at) % 16 == 0) {                                            \
        for (uint k = 0; k < ROW; k += 16)                                                           \
            store_streaming(load_private(type, 16, row + k), (global JOIN(type, 16)*)(buffer + (at) + k)); \
    } else {                                                                                         \
        for (uint k = (begin); k < (end); ++k) buffer[(at) + k] = row[k];                            \
    }
#define FLUSH_DIGIT(d, end)                                                                  \
    FLUSH(KEY, sorted_keys, sorted_keys_at + next[d], key_rows[d], begins[d], end)           \
    WITH_VALUES(FLUSH(VALUE, sorted_values, sorted_values_at + next[d], value_rows[d], begins[d], end))

// Moves whole batches from `first` on, and gives where they end.
ALWAYS_INLINE ulong move_through_rows(PASS_PARAMETERS, ulong first, const ulong stop, const uint shift,
                                      const bits flip, ulong* next) {
    KEY key_rows[DIGITS][ROW + BATCH];
    WITH_VALUES(VALUE value_rows[DIGITS][ROW + BATCH];)
    uint begins[DIGITS], ends[DIGITS];
    for (uint d = 0; d < DIGITS; ++d) {
        begins[d] = ends[d] = (sorted_keys_at + next[d]) % 64;
        next[d] -= begins[d];
    }
    for (; first + BATCH <= stop; first += BATCH) {
        KEY held[BATCH];
        WITH_VALUES(VALUE moved[BATCH];)
        uint places[BATCH], all_places = 0;
        prefetch_ahead(keys + keys_at + first, PREFETCH_BYTES / 4);
#pragma unroll
        for (int k = 0; k < BATCH; ++k) {
            held[k] = keys[keys_at + first + k];
            WITH_VALUES(moved[k] = values[values_at + first + k];)
        }
#pragma unroll
        for (int k = 0; k < BATCH; ++k) all_places |= places[k] = ends[DIGIT_OF(held[k], shift)]++;
#pragma unroll
        for (int k = 0; k < BATCH; ++k) {
            key_rows[DIGIT_OF(held[k], shift)][places[k]] = held[k];
            WITH_VALUES(value_rows[DIGIT_OF(held[k], shift)][places[k]] = moved[k];)
        }
        if (all_places < ROW) continue;
#pragma unroll 1
        for (int j = 0; j < BATCH; ++j) {
            const uint d = DIGIT_OF(keys[keys_at + first + j], shift);
            if (ends[d] <= ROW) continue;
            FLUSH_DIGIT(d, ROW)
            for (int k = 0; k < BATCH; ++k) {
                key_rows[d][k] = key_rows[d][ROW + k];
                WITH_VALUES(value_rows[d][k] = value_rows[d][ROW + k];)
            }
            next[d] += ROW;
            ends[d] -= ROW;
            begins[d] = 0;
        }
    }
    for (uint d = 0; d < DIGITS; ++d) {
        FLUSH_DIGIT(d, ends[d])
        next[d] += ends[d];
    }
    finish_streaming();
    return first;
}

KERNEL(1)
move_block(PASS_PARAMETERS, const ulong count, const ulong flip, const uint shift, const ulong block_length,
           global const ulong* counts) {
    const ulong block = get_group_id(0), stop = min((block + 1) * block_length, count);
    ulong next[DIGITS], first = block * block_length;
    for (ulong d = 0, start = 0; d < DIGITS; ++d) {
        for (ulong other = 0; other < get_num_groups(0); ++other) {
            if (other == block) next[d] = start;
            start += counts[other * DIGITS + d];
        }
    }
    if (STREAMS) first = move_through_rows(PASS_ARGUMENTS, first, stop, shift, flip, next);
    move_directly(PASS_ARGUMENTS, first, stop, shift, flip, next);
}

#endif
