// What both shapes of a pass share: complex arithmetic, and where a line's items lie.
//
// A clave_z has one item of each of LANES lines. A line has LENGTH items, and takes SIZE on chip, which is more
// under Bluestein's method. Each WHOLE axis has PARTS lines, and the earlier passes have made transforms of DONE.

#define LANES (PARTS_IN_VECTOR / 2)
typedef JOIN(PART, 2) clave_pair;
typedef JOIN(PART, PARTS_IN_VECTOR) clave_z;

#if LANES == 1
#define REPEATED(pair) (pair)
#define SWAP(z) (z).s10
#elif LANES == 4
#define REPEATED(pair) (pair).s01010101
#define SWAP(z) (z).s10325476
#else
#define REPEATED(pair) (pair).s0101010101010101
#define SWAP(z) (z).s1032547698badcfe
#endif
#define SIGNS REPEATED((clave_pair)(-1, 1))
#define CONJUGATE(z) ((z) * -SIGNS)

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define OWN_PARAMETERS                                                                                \
    const ulong line_count, const ulong inner_items, const ulong read_run, const ulong written_run,   \
        const clave_pair before, const clave_pair after, global const clave_pair *restrict table

// The values of READS and WRITES, and of SPECTRUM.
#define ITEMS 0
#define BATCH 2
#define HALF 1
#define HARTLEY 2

#define IS_BLUESTEIN (SIZE != LENGTH)
#define CHIRP(i) table[CHIRP_AT + (i)]
#define FILTER_AT(k) table[CHIRP_AT + LENGTH + (k)]

ALWAYS_INLINE clave_z clave_turn(const clave_z z, const clave_pair w) {
    return fma(z, (clave_z)w.x, SWAP(z) * (SIGNS * w.y));
}

// Root q of the period DONE * LENGTH.
ALWAYS_INLINE clave_pair clave_root(global const clave_pair* restrict table, const POSITION q) {
    const clave_pair fine = table[ROOTS_AT + (q & ((1 << FINE_BITS) - 1))];
    const clave_pair coarse = table[ROOTS_AT + (1 << FINE_BITS) + (q >> FINE_BITS)];
    return coarse + fma(coarse, (clave_pair)fine.x, coarse.s10 * (clave_pair)(-fine.y, fine.y));
}

// Item i of a line lies at `from + i * FROM_STEP` along the axis, and is turned by root `phase * i`.
// Result k goes to `to + k * TO_STEP`.
#define LOCATE(line)                                                                                        \
    const POSITION row = HAS_INNER ? (line) / (POSITION)inner_items : (line), part = row % PARTS;           \
    const POSITION batch = HAS_INNER ? (line) - (row - row / PARTS) * (POSITION)inner_items : row / PARTS;  \
    const POSITION column = part % COLUMNS, phase = column / FIRST_KEPT * FIRST_LENGTH + column % FIRST_KEPT; \
    const POSITION from = IS_FIRST ? part : (part - column) * LENGTH + column;                              \
    const POSITION to = IS_FIRST ? REVERSED(part) * FIRST_KEPT : FOLDS ? phase : from;
#define COLUMNS (IS_FIRST ? 1 : DONE / FIRST_LENGTH * FIRST_KEPT)
#define FROM_STEP (IS_FIRST ? PARTS : COLUMNS)
#define TO_STEP (FOLDS ? DONE : COLUMNS)
#define KEPT (IS_FIRST ? FIRST_KEPT : LENGTH)

// The last of several passes over real items also gives the results of the lines that the first left out, which
// mirror its own. A line whose results mirror each other stands for no other.
#define FOLDS (SPECTRUM != 0 && !IS_FIRST)
#define HAS_MIRROR(to) (FOLDS && 2 * ((to) % FIRST_LENGTH) % FIRST_LENGTH != 0)

// Rounding would leave these an imaginary part, whose sign shows in their angle.
#define IS_REAL(at) (SPECTRUM == HALF && ((at) == 0 || 2 * (at) == WHOLE))

// Writes result k of so many lines, whose places along the axis go on for `reach` further. `flip` puts such lanes in
// reverse.
#if SPECTRUM == HARTLEY
#define PUT(lanes, batch, to, k, z, reach, flip)                                                        \
    {                                                                                                   \
        const POSITION at = (to) + (k) * TO_STEP;                                                       \
        WRITE(lanes)(STORES, batch, at, (z).even - (z).odd);                                            \
        if (HAS_MIRROR(to)) WRITE(lanes)(STORES, batch, WHOLE - at - (reach), flip(z).even + flip(z).odd); \
    }
#else
#define PUT(lanes, batch, to, k, z, reach, flip)                                   \
    {                                                                              \
        const POSITION at = (to) + (k) * TO_STEP;                                  \
        const bool is_mirrored = FOLDS && 2 * at > WHOLE;                          \
        __typeof__(z + z) result = is_mirrored ? flip(z) : z;                      \
        if (is_mirrored) result.odd = -result.odd;                                 \
        if (IS_REAL(at) && (lanes == 1 || WRITES == BATCH)) result.odd = 0;        \
        if (!is_mirrored || HAS_MIRROR(to)) {                                      \
            WRITE(lanes)(STORES, batch, is_mirrored ? WHOLE - at - (reach) : at, result); \
        }                                                                          \
    }
#endif
#define AS_IT_IS(z) (z)
