// What all kernels of the merge sort share. The host defines KEY_TYPE, LESS and, if values travel,
// VALUE_TYPE.

#ifdef VALUE_TYPE
#define WITH_VALUES(statements) statements
#define VALUE_PARAMETERS                                                               \
    , global VALUE_TYPE *values, const ulong values_at, global VALUE_TYPE *new_values, \
        const ulong new_values_at
#else
#define WITH_VALUES(statements)
#define VALUE_PARAMETERS
#endif

// Keys are moved as words, where the host names a type for those, and else whole.
#ifndef WORD_TYPE
#define WORD_TYPE KEY_TYPE
#endif
#define WORDS ((uint)(sizeof(KEY_TYPE) / sizeof(WORD_TYPE)))

// A kernel's first parameters: the count, then where the items are and where they go.
#define SORT_PARAMETERS                                                                         \
    const ulong count, global WORD_TYPE *keys, const ulong keys_at, global WORD_TYPE *new_keys, \
        const ulong new_keys_at VALUE_PARAMETERS
#define APPLY_OFFSETS                \
    keys += keys_at * WORDS;         \
    new_keys += new_keys_at * WORDS; \
    WITH_VALUES(values += values_at; new_values += new_values_at)

// Merging the runs [a, a_end) and [b, b_end) gives `taken` items first. This sets `split` to where those end
// in the first run, whose items win ties. It stays within both runs whatever LESS answers.
#define FIND_SPLIT(Index, split, KEY_AT, a, a_end, b, b_end, taken)             \
    {                                                                           \
        split = (a) + sub_sat((Index)(taken), (Index)((b_end) - (b)));          \
        Index high = min((Index)((a) + (taken)), (Index)(a_end));               \
        const Index mirror = (a) + (b) + (taken) - 1;                           \
        while (split < high) {                                                  \
            const Index probe = (split + high) / 2;                             \
            const bool is_past = LESS(KEY_AT(mirror - probe), KEY_AT(probe));   \
            high = is_past ? probe : high;                                      \
            split = is_past ? split : probe + 1;                                \
        }                                                                       \
    }
