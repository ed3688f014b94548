// What becomes of a vertex, for both kernel shapes. A `reals` holds one coordinate: of one vertex in the GPU
// shape, and of eight in the CPU shape.
//
// The host defines REAL, WHOLE (the integer of its size), PER_GROUP, and:
//   PROJECT, NORMALS      which stage this is; with neither, the plain product
//   IN_WIDTH, OUT_WIDTH   3 or 4 numbers a vertex
//   DIVIDE                the input has a w, and the output has none
//   PACKED                the input has no gaps
//   IN_PLACE              each result replaces its own vertex
//   MANY                  the mesh repeats under each of `matrices`, less the first `skipped` results
// Matrices come column by column.

#if GPU_SHAPE
#define LANES(type) type
#else
#define LANES(type) JOIN(type, 8)
#endif

typedef JOIN(REAL, 4) real4;
typedef JOIN(REAL, 8) real8;
typedef JOIN(REAL, 16) real16;
typedef LANES(REAL) reals;
typedef LANES(WHOLE) wholes;

// Functions change one through a pointer: Oclgrind cannot run a kernel that inlines the return of a struct.
typedef struct {
    reals x, y, z, w;
    reals flags;  // as integers, PoCL would narrow each comparison to bytes by itself
} Vertices;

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
#define MATRIX_PARAMETERS global const real16* restrict matrices, const ulong mesh_size, const ulong skipped
#else
#define MATRIX_PARAMETERS const real16 m
#endif

#if PROJECT
#define PROJECT_PARAMETERS , global uchar* restrict flags, const ulong flags_at, const real8 viewport
#else
#define PROJECT_PARAMETERS
#endif

#define PARAMETERS                                                                              \
    const ulong count, MATRIX_PARAMETERS, global const REAL* APART input, const ulong input_at, \
        global REAL* APART output, const ulong output_at STRIDE_PARAMETER PROJECT_PARAMETERS

// A vertex whose w is 0 is a direction. Division need not be exact, even by 1.
#define DIVIDED(coordinate, w) ((w) == 0 || (w) == 1 ? (coordinate) : (coordinate) / (w))

// The one vertex at `from`, in every lane.
ALWAYS_INLINE void load_one(Vertices* v, global const REAL* from) {
    v->x = from[0];
    v->y = from[1];
    v->z = from[2];
    v->w = IN_WIDTH == 4 ? from[3] : 1;
}

ALWAYS_INLINE reals row_times(const real4 row, const Vertices* v) {
    const reals last = IN_WIDTH == 4 ? row.w * v->w : (reals)row.w;
    return fma((reals)row.x, v->x, fma((reals)row.y, v->y, fma((reals)row.z, v->z, last)));
}

ALWAYS_INLINE void multiply(Vertices* v, const real16 m) {
    const reals x = row_times(m.s048c, v), y = row_times(m.s159d, v), z = row_times(m.s26ae, v);
    const reals w = row_times(m.s37bf, v);
    v->x = DIVIDE ? DIVIDED(x, v->w) : x;
    v->y = DIVIDE ? DIVIDED(y, v->w) : y;
    v->z = DIVIDE ? DIVIDED(z, v->w) : z;
    v->w = w;
}

#if PROJECT

#define FINISH(v) project(v, viewport)
#define BIT(condition, bit) ((condition) ? (reals)(bit) : (reals)0)
#define OUTSIDE(coordinate, w, bit) (BIT((coordinate) < -(w), bit) + BIT((coordinate) > (w), 2 * (bit)))

// Gives x, y, depth, 1 / w and the ClipFlags. The viewport is a scale and then an offset.
ALWAYS_INLINE void project(Vertices* v, const real8 viewport) {
    const reals w = 1 / v->w;
    const reals x = fma(v->x * w, (reals)viewport.s0, (reals)viewport.s4);
    const reals y = fma(v->y * w, (reals)viewport.s1, (reals)viewport.s5);
    const reals z = fma(v->z * w, (reals)viewport.s2, (reals)viewport.s6);
    const reals zero = 0;
#ifdef RUSTICL  // which takes any product with a constant zero for zero
    const wholes placed = isfinite(x) & isfinite(y) & isfinite(z) & (w > 0);
#else
    // Zero times anything but a finite number is NaN, which fails the comparison.
    const wholes placed = fma(x, zero, fma(y, zero, fma(z, zero, w))) > 0;
#endif
    v->flags = OUTSIDE(v->x, v->w, 1) + OUTSIDE(v->y, v->w, 4) + (OUTSIDE(v->z, v->w, 16) + BIT(!placed, 64));
    v->x = placed ? x : zero;
    v->y = placed ? y : zero;
    v->z = placed ? z : zero;
    v->w = placed ? w : zero;
}

#elif NORMALS

#define FINISH(v) make_unit(v)
#define EXPONENT(x) (AS(LANES(WHOLE), x) & AS(WHOLE, (REAL)INFINITY))

// Scales to length 1, and leaves zero as it is.
ALWAYS_INLINE void make_unit(Vertices* v) {
    // Taking out the largest coordinate's power of two keeps the squares in range.
    const wholes infinite = EXPONENT((reals)INFINITY);
    const wholes least = infinite & -infinite;
    const wholes largest = max(max(EXPONENT(v->x), EXPONENT(v->y)), max(EXPONENT(v->z), least));
    const reals power = AS(LANES(REAL), infinite - largest);
    const reals x = v->x * power, y = v->y * power, z = v->z * power;
    const reals squares = fma(x, x, fma(y, y, z * z));
    const reals factor = squares == 0 ? (reals)0 : rsqrt(squares);
    v->x = x * factor;
    v->y = y * factor;
    v->z = z * factor;
    v->w = 0;
}

#else
#define FINISH(v)
#endif
