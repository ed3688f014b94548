// What becomes of a vertex, for both kernel shapes. A `reals` holds whole vertices as x, y, z, w: one in the GPU
// shape and four in the CPU shape.
//
// The host defines REAL, WHOLE (the integer of its size), PER_GROUP, and:
//   PROJECT, NORMALS       which stage this is; with neither, the plain product
//   IN_WIDTH, OUT_WIDTH    3 or 4 numbers a vertex
//   PACKED                 the input has no gaps
//   IN_PLACE               each result replaces its own vertex
//   MANY                   the mesh repeats under each matrix of an array, and the results start at `skipped` of those
// Matrices come column by column.

typedef JOIN(REAL, 4) real4;
typedef JOIN(REAL, 16) real16;

#if GPU_SHAPE
#define LANES 4
#define REPEAT(type, four) (four)
#define OWN_W(v) (v).wwww
#define SWAP_NEIGHBOURS(v) (v).yxwz
#define SWAP_PAIRS(v) (v).zwxy
#else
#define LANES 16
#define REPEAT(type, four) ((type)(four, four, four, four))
#define OWN_W(v) (v).s33337777bbbbffff
#define SWAP_NEIGHBOURS(v) (v).s1032547698badcfe
#define SWAP_PAIRS(v) (v).s23016745ab89efcd
#endif

typedef JOIN(REAL, LANES) reals;
typedef JOIN(WHOLE, LANES) wholes;

#define EACH(four) REPEAT(reals, four)
#define PATTERN(x, y, z, w) REPEAT(wholes, ((JOIN(WHOLE, 4))(x, y, z, w)))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

#if IN_PLACE
#define APART
#else
#define APART restrict
#endif

#if PACKED
#define STRIDE_PARAMETER
#define STRIDE IN_WIDTH
#else
#define STRIDE_PARAMETER , const long stride
#define STRIDE stride
#endif

#if MANY
#define MATRIX_PARAMETERS global const real16 *restrict matrices, const ulong mesh_size, const ulong skipped
#else
#define MATRIX_PARAMETERS const real16 m
#endif

#if PROJECT
#define PROJECT_PARAMETERS , global uchar *restrict flags, const ulong flags_at, const JOIN(REAL, 8) viewport
#else
#define PROJECT_PARAMETERS
#endif

#define PARAMETERS                                                                               \
    const ulong count, MATRIX_PARAMETERS, global const REAL *APART input, const ulong input_at, \
        global REAL *APART output, const ulong output_at STRIDE_PARAMETER PROJECT_PARAMETERS

// Each argument has its coordinate in all four lanes of a vertex. Three-wide input never evaluates `w`.
#if IN_WIDTH == 4
#define LAST_TERM(m, w) (EACH((m).scdef) * (w))
#else
#define LAST_TERM(m, w) EACH((m).scdef)
#endif
#define PRODUCT(m, x, y, z, w) \
    fma(EACH((m).s0123), x, fma(EACH((m).s4567), y, fma(EACH((m).s89ab), z, LAST_TERM(m, w))))

// Every lane has the product of the one vertex at `v`.
#define PRODUCT_AT(m, v) PRODUCT(m, (reals)((v)[0]), (reals)((v)[1]), (reals)((v)[2]), (reals)((v)[3]))

#if PROJECT
// Gives (x, y, depth, 1 / w), and a vertex's ClipFlags in each of its lanes. The viewport is a scale and an offset.
ALWAYS_INLINE reals project(const reals clip, const JOIN(REAL, 8) viewport, wholes* flags) {
    const reals w = OWN_W(clip);
    const reals reciprocal = 1 / w;
    const reals divided = PATTERN(0, 0, 0, -1) ? reciprocal : clip * reciprocal;
    const reals screen = fma(divided, EACH(viewport.lo), EACH(viewport.hi));
    const wholes placed = (reciprocal > 0) & (fabs(screen) < (REAL)INFINITY);
    wholes bits = ((clip < -w) & PATTERN(1, 4, 16, 0)) | ((clip > w) & PATTERN(2, 8, 32, 0)) | (~placed & 64);
    bits |= SWAP_NEIGHBOURS(bits);
    bits |= SWAP_PAIRS(bits);
    *flags = bits;
    return bits < 64 ? screen : (reals)0;
}
#endif

#if NORMALS
// Scales to length 1, and leaves zero as it is. The w lanes must be 0.
ALWAYS_INLINE reals unit(reals v) {
    // Taking out the largest lane's power of two keeps the squares in range. Exponents compare as integers.
    const WHOLE exponent = AS(WHOLE, (REAL)INFINITY);
    const WHOLE least = exponent & -exponent;
    wholes largest = AS(JOIN(WHOLE, LANES), v) & exponent;
    largest = LARGER(largest, SWAP_NEIGHBOURS(largest));
    largest = LARGER(largest, SWAP_PAIRS(largest));
    v *= AS(JOIN(REAL, LANES), exponent - LARGER(largest, (wholes)least));
    reals squares = v * v;
    squares += SWAP_NEIGHBOURS(squares);
    squares += SWAP_PAIRS(squares);
    return squares == 0 ? v : v * rsqrt(squares);
}
#endif

// Completes a product in place. A projection also declares `clipped`.
#if PROJECT
#define FINISH(v)   \
    wholes clipped; \
    v = project(v, viewport, &clipped)
#elif NORMALS
#define FINISH(v) v = unit(v)
#else
#define FINISH(v)
#endif
