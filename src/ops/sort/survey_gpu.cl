// Before the sweeps, one reading of the keys counts the digits of every pass.

#define IN_FLIGHT 8

#if SURVEY

// Adds one portion's counts to `counts[pass][digit]`. A few groups a compute unit each take many stretches.
KERNEL(GROUP)
survey(global const KEY* keys, const ulong keys_at, const uint count, const ulong wide_flip, global uint* counts,
       const ulong counts_at) {
    local uint own[PASSES * DIGITS];
    const bits flip = wide_flip;
    keys += keys_at;
    for (uint k = get_local_id(0); k < PASSES * DIGITS; k += GROUP) own[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint first = get_group_id(0) * GROUP * IN_FLIGHT + get_local_id(0); first < count;
         first += get_num_groups(0) * GROUP * IN_FLIGHT) {
        bits loaded[IN_FLIGHT];
#pragma unroll
        for (uint k = 0; k < IN_FLIGHT; ++k) loaded[k] = keys[min(first + k * GROUP, count - 1)];
#pragma unroll
        for (uint k = 0; k < IN_FLIGHT; ++k) {
            if (first + k * GROUP >= count) break;
#pragma unroll
            for (uint pass = 0; pass < PASSES; ++pass)
                atomic_inc(&own[pass * DIGITS + DIGIT_OF(loaded[k], pass * DIGIT_BITS)]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = get_local_id(0); k < PASSES * DIGITS; k += GROUP) {
        if (own[k] != 0) atomic_add(counts + counts_at + k, own[k]);
    }
}

#else

// A group a pass: where each digit's keys start, and whether the pass would move any.
KERNEL(DIGITS)
starts(global const uint* counts, const uint portions, const ulong count, global ulong* starts, global uchar* moves) {
    local ulong totals[DIGITS];
    const uint digit = get_local_id(0), pass = get_group_id(0);
    ulong total = 0;
    for (uint portion = 0; portion < portions; ++portion) total += counts[(portion * PASSES + pass) * DIGITS + digit];
    totals[digit] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong start = 0;
    for (uint lower = 0; lower < digit; ++lower) start += totals[lower];
    starts[pass * DIGITS + digit] = start;
    if (start == 0 && total != 0) moves[pass] = total != count;
}

#endif
