// Before the sweeps, one reading of the keys counts the digits of every pass.

#define IN_FLIGHT 8

#if SURVEY

// Adds one portion's counts to `counts[row][pass][digit]`. The groups that share a row each take many stretches.
KERNEL(GROUP)
survey(global const KEY* keys, const ulong keys_at, const uint count, const ulong wide_flip, global uint* counts,
       const ulong counts_at, const uint sharers, global const ulong* flags, const uint flag) {
    local uint own[PASSES * DIGITS];
    if (flags != 0 && flags[flag] == 0) return;
    const bits flip = wide_flip;
    const ulong row = (uint)get_group_id(0) / sharers;
    keys += keys_at + row * count;
    counts += counts_at + row * PASSES * DIGITS;
    for (uint k = get_local_id(0); k < PASSES * DIGITS; k += GROUP) own[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint first = (uint)get_group_id(0) % sharers * GROUP * IN_FLIGHT + get_local_id(0); first < count;
         first += sharers * GROUP * IN_FLIGHT) {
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
        if (own[k] != 0) atomic_add(counts + k, own[k]);
    }
}

#else

// A group for each row and pass: where each digit's keys start, and whether the pass would move any. Several rows
// have one portion each.
KERNEL(DIGITS)
starts(global const uint* counts, const uint portions, const ulong count, global ulong* starts, global uchar* moves) {
    local ulong totals[DIGITS];
    const size_t digit = get_local_id(0), pass = get_group_id(0);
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
