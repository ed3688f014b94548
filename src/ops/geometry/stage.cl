// What becomes of a vertex, for both kernel shapes. A `reals` holds one coordinate: of one vertex in the GPU
// shape, and of eight in the CPU shape.
//
// The host defines REAL, WHOLE (the integer of its size), PER_GROUP, and:
//   PROJECT, NORMALS      which stage this is; with neither, the plain product
//   IN_WIDTH, OUT_WIDTH   3 or 4 numbers a vertex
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

// The one vertex at `from`, in every lane.
ALWAYS_INLINE Vertices load_one(global const REAL* from) {
    const Vertices v = {(reals)from[0], (reals)from[1], (reals)from[2], (reals)(IN_WIDTH == 4 ? from[3] : 1), (reals)0};
    return v;
}

ALWAYS_INLINE reals row_times(const real4 row, const Vertices v) {
    const reals last = IN_WIDTH == 4 ? row.w * v.w : (reals)row.w;
    return fma((reals)row.x, v.x, fma((reals)row.y, v.y, fma((reals)row.z, v.z, last)));
}

ALWAYS_INLINE Vertices product(const real16 m, const Vertices v) {
    const Vertices result = {row_times(m.s048c, v), row_times(m.s159d, v), row_times(m.s26ae, v),
                             row_times(m.s37bf, v), (reals)0};
    return result;
}

#if PROJECT

#define FINISH(v) project(v, viewport)
#define BIT(condition, bit) ((condition) ? (reals)(bit) : (reals)0)

// Gives x, y, depth, 1 / w and the ClipFlags. The viewport is a scale and then an offset.
ALWAYS_INLINE Vertices project(const Vertices clip, const real8 viewport) {
    Vertices v;
    v.w = 1 / clip.w;
    v.x = fma(clip.x * v.w, (reals)viewport.s0, (reals)viewport.s4);
    v.y = fma(clip.y * v.w, (reals)viewport.s1, (reals)viewport.s5);
    v.z = fma(clip.z * v.w, (reals)viewport.s2, (reals)viewport.s6);
    // Zero times anything but a finite number is NaN, which fails the comparison.
    const reals zero = 0;
    const wholes placed = fma(v.x, zero, fma(v.y, zero, fma(v.z, zero, v.w))) > 0;
    v.flags = BIT(clip.x < -clip.w, 1) + BIT(clip.x > clip.w, 2) + BIT(clip.y < -clip.w, 4) +
              BIT(clip.y > clip.w, 8) + BIT(clip.z < -clip.w, 16) + BIT(clip.z > clip.w, 32) + BIT(!placed, 64);
    v.x = placed ? v.x : zero;
    v.y = placed ? v.y : zero;
    v.z = placed ? v.z : zero;
    v.w = placed ? v.w : zero;
    return v;
}

#elif NORMALS

#define FINISH(v) unit(v)
#define EXPONENT(x) (AS(LANES(WHOLE), x) & AS(WHOLE, (REAL)INFINITY))

// Scales to length 1, and leaves zero as it is.
ALWAYS_INLINE Vertices unit(Vertices v) {
    // Taking out the largest coordinate's power of two keeps the squares in range.
    const wholes infinite = EXPONENT((reals)INFINITY);
    const wholes largest = max(max(EXPONENT(v.x), EXPONENT(v.y)), max(EXPONENT(v.z), infinite & -infinite));
    const reals power = AS(LANES(REAL), infinite - largest);
    const reals x = v.x * power, y = v.y * power, z = v.z * power;
    const reals squares = fma(x, x, fma(y, y, z * z));
    const reals factor = squares == 0 ? (reals)0 : rsqrt(squares);
    const Vertices result = {x * factor, y * factor, z * factor, (reals)0, (reals)0};
    return result;
}

#else
#define FINISH(v) (v)
#endif
