// The CPU shape of a radix sort. In each pass every work-item counts the digits of one long block, and in a second
// launch moves its keys. A short array goes through all passes in one work-item.

// Counts alternate between four tables, so that a run of one digit does not wait on one counter. Gives the bits in
// which some key differs from `other`.
ALWAYS_INLINE bits count_digits(global const KEY* keys, const ulong count, const uint shift, const bits flip,
                                const bits other, ulong* counts) {
    uint tables[4][DIGITS + 16] = {{0}};
    bits varying = 0;
    ulong i = 0;
    for (; i + 4 <= count; i += 4) {
        prefetch_ahead(keys + i, PREFETCH_BYTES / 4);
#pragma unroll
        for (int k = 0; k < 4; ++k) {
            varying |= ordered(keys[i + k], flip) ^ other;
            ++tables[k][DIGIT_OF(keys[i + k], shift)];
        }
    }
    for (; i < count; ++i) {
        varying |= ordered(keys[i], flip) ^ other;
        ++tables[0][DIGIT_OF(keys[i], shift)];
    }
    for (uint d = 0; d < DIGITS; ++d) counts[d] = tables[0][d] + tables[1][d] + tables[2][d] + tables[3][d];
    return varying;
}

#if STAGE == 0

KERNEL(1)
sort_alone(PASS_PARAMETERS, const ulong count, const ulong flip) {
    LOCATE_PASS
    bits varying = ~(bits)0;
    bool is_swapped = false;
    for (uint shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        global KEY *from = is_swapped ? sorted_keys : keys, *to = is_swapped ? keys : sorted_keys;
        WITH_VALUES(global VALUE* from_values = is_swapped ? sorted_values : values;)
        WITH_VALUES(global VALUE* to_values = is_swapped ? values : sorted_values;)
        ulong next[DIGITS];
        if ((varying >> shift) % DIGITS != 0) varying = count_digits(from, count, shift, flip, ordered(from[0], flip), next);
        if ((varying >> shift) % DIGITS == 0) continue;
        for (ulong d = 0, start = 0; d < DIGITS; ++d) {
            start += next[d];
            next[d] = start - next[d];
        }
        for (ulong i = 0; i < count; ++i) {
            const KEY key = from[i];
            const ulong place = next[DIGIT_OF(key, shift)]++;
            to[place] = key;
            WITH_VALUES(to_values[place] = from_values[i];)
        }
        is_swapped = !is_swapped;
    }
    for (ulong i = 0; is_swapped && i < count; ++i) {
        keys[i] = sorted_keys[i];
        WITH_VALUES(values[i] = sorted_values[i];)
    }
}

#elif STAGE == 1

// `counts` gets a row for each block, and `varying` a word.
KERNEL(1)
count_block(global const KEY* keys, const ulong keys_at, const ulong count, const ulong flip, const uint shift,
            const ulong block_length, global ulong* counts, global ulong* varying) {
    const ulong block = get_group_id(0), first = block * block_length;
    ulong own[DIGITS];
    keys += keys_at;
    varying[block] = count_digits(keys + first, min(block_length, count - first), shift, flip, ordered(keys[0], flip), own);
    for (uint d = 0; d < DIGITS; ++d) counts[block * DIGITS + d] = own[d];
}

#else

// Keys gather in a few lines for each digit, and leave as whole lines. Written one by one, evenly spaced streams
// would evict each other, and each line would be read first.
#define LINE (128 / sizeof(KEY) < 16 ? 16 : 128 / sizeof(KEY))

#define FLUSH(type, to, at, line, begin, end)                                                           \
    if ((end) - (begin) == LINE && ((at) + (begin)) % 16 == 0 && STREAMS) {                             \
        for (uint k = 0; k < LINE; k += 16)                                                             \
            store_streaming(load_private(type, 16, line + k), (global JOIN(type, 16)*)(to + (begin) + k)); \
    } else if ((end) - (begin) == LINE) {                                                               \
        for (uint k = 0; k < LINE; k += 16) store_unaligned(type, 16, load_private(type, 16, line + k), to + (begin) + k); \
    } else {                                                                                            \
        for (ulong k = (begin); k < (end); ++k) to[k] = line[(sorted_keys_at + k) % LINE];              \
    }
#define FLUSH_DIGIT(d)                                                                                  \
    FLUSH(KEY, sorted_keys, sorted_keys_at, key_lines[d], written[d], next[d] - sorted_keys_at)         \
    WITH_VALUES(FLUSH(VALUE, sorted_values, sorted_values_at, value_lines[d], written[d], next[d] - sorted_keys_at)) \
    written[d] = next[d] - sorted_keys_at;

KERNEL(1)
move_block(PASS_PARAMETERS, const ulong count, const ulong flip, const uint shift, const ulong block_length,
           global const ulong* counts) {
    LOCATE_PASS
    const ulong block = get_group_id(0), stop = min((block + 1) * block_length, count);
    ulong next[DIGITS], written[DIGITS];  // `next` counts from the buffer's start, where lines are aligned
    for (ulong d = 0, start = 0; d < DIGITS; ++d) {
        for (ulong other = 0; other < get_num_groups(0); ++other) {
            if (other == block) written[d] = start;
            start += counts[other * DIGITS + d];
        }
        next[d] = sorted_keys_at + written[d];
    }
    KEY key_lines[DIGITS][LINE] __attribute__((aligned(64)));
    WITH_VALUES(VALUE value_lines[DIGITS][LINE] __attribute__((aligned(64)));)
    for (ulong i = block * block_length; i < stop; ++i) {
        const KEY key = keys[i];
        const uint d = DIGIT_OF(key, shift);
        const ulong place = next[d]++;
        key_lines[d][place % LINE] = key;
        WITH_VALUES(value_lines[d][place % LINE] = values[i];)
        if (place % LINE == LINE - 1) {
            prefetch_ahead(keys + i, PREFETCH_BYTES / 4);
            FLUSH_DIGIT(d)
        }
    }
    for (uint d = 0; d < DIGITS; ++d) {
        FLUSH_DIGIT(d)
    }
    finish_streaming();
}

#endif
