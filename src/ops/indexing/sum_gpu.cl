// Adds floats in an order that only the indices decide, over the `size` positions from `base`. CHECK lists their
// rows as keys, beside their values or, for rows of several words, their places in the list. The host sorts that.
//
// MOVE then has a work-item for each word of the list, which is cut after every FAN entries. The first of a run
// of equal keys adds the run to the target, as far as the first cut that is FAN or more entries on. So a short run
// is added in NumPy's order. Each cut from there on sums its own entries into `carries`. Those are the `terms` of
// the next launch, whose keys are FAN times as far apart, until there is no cut.

#if HAS_ROWS
#define LISTED uint
#define FIRST_TERM(i) LOOK_UP((base + listed[i]) * WORDS + column).value
#else
#define LISTED WORD
#define FIRST_TERM(i) listed[i]
#endif
#define KEY_AT(i) keys[(i) * step]

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, const ulong base, const ulong size, global KEY* const keys,
                         global LISTED* const listed, const uint step, global const WORD* const terms,
                         global WORD* const carries) {
    FOR_EACH(i, phases & CHECK ? size : 0) {
        const ulong row = ROW_AT(base + i);
#if HAS_ROWS
        listed[i] = i;
#else
        listed[i] = LOOK_UP(base + i).value;
#endif
        keys[i] = row;
        if (row >= length) flags[BAD] = ticket;
    }

    const WORD nothing = -0.0f;  // adding +0 would change a -0
    const uint entries = (size - 1) / step + 1;
    FOR_EACH(word, phases & MOVE ? (ulong)entries * WORDS : 0) {
        const uint i = word / WORDS;
        const ulong column = word - (ulong)i * WORDS;
        const KEY key = KEY_AT(i);
        const bool leads = i == 0 || KEY_AT(i - 1) != key;
        const bool is_cut = i % FAN == 0 && entries > FAN;
        WORD sum = nothing;
        if (leads || (is_cut && KEY_AT(i - FAN) == key)) {
            const uint limit = min((i + 2 * FAN - 1) / FAN * FAN, entries);
            uint end = KEY_AT(limit - 1) == key ? limit : i + 1;
            while (end < limit && KEY_AT(end) == key) ++end;

            global WORD* const place = buffer + PLACE(key, column, LOOK_UP(column));
            if (leads) sum = *place;
            if (step == 1) {
#pragma unroll 4
                for (uint j = i; j < end; ++j) sum += FIRST_TERM(j);
            } else {
#pragma unroll 4
                for (uint j = i; j < end; ++j) sum += terms[(ulong)j * WORDS + column];
            }
            if (leads) *place = sum;
        }
        if (is_cut) carries[(ulong)(i / FAN) * WORDS + column] = leads ? nothing : sum;
    }
}
