// What all dense solvers share: batches of matrices as parameters, and the arithmetic that products lack. It follows
// linalg/arithmetic.cl, whose SUM is the item. The host defines GROUP, and the WIDTH of a vector in items.

#define STRIDED(type, name) \
    global type *name, const long name##_at, const long name##_matrix, const long name##_row, const long name##_column
#define MATRICES(name) STRIDED(SUM, name)
// These move a parameter to one matrix. The second is for an operand of a `Batch`.
#define LOCATE(name, matrix) name += name##_at + (long)(matrix) * name##_matrix
#define LOCATE_IN_BATCH(name, operand, matrix) LOCATE(name, matrix) + BATCH_JUMPS(operand, matrix)
#define AT(name, i, j) name[(i) * name##_row + (j) * name##_column]

// Neighbours in a group that take one column or row.
#define TEAM (GROUP < 32 ? GROUP : 32)
#if SUM_BYTES / PARTS == 4
#define BITS uint
#else
#define BITS ulong
#endif

#define UNROLLED _Pragma("unroll")
#if GROUP == 1
#define synchronize() ((void)0)
#else
#define synchronize() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

typedef SUMS(WIDTH) Vector;

// For 0, an infinity or a NaN it gives one that changes nothing, and is safe to add up.
#define exponent_of(x) clamp(ilogb(x), -2000, 2000)

#if IS_COMPLEX

#define conjugate(n, z) ((z) * repeat(n, (SUM)(1, -1)))
#define real_part(z) (z).x
#define of_real(x) ((SUM)(x, 0))
#define squared(z) ((z).x * (z).x + (z).y * (z).y)
#define larger_part(z) fmax(fabs((z).x), fabs((z).y))
// LAPACK's measure of a pivot, in both lanes of each item.
#define sizes(n, z) (fabs(z) + fabs(times_i(n, z)))

// A power of two keeps the squares in range. Nothing is fused, so that z / z is exactly 1 and equal rows cancel.
#define DEFINE_QUOTIENT(name, n)                                                      \
    ALWAYS_INLINE SUMS(n) name(const SUMS(n) z, const SUM by) {                       \
        const SUM unit = ldexp(by, -2 - exponent_of(larger_part(by)));                 \
        return (z * unit.x - times_i(n, z) * unit.y) / (by.x * unit.x + by.y * unit.y); \
    }
DEFINE_QUOTIENT(quotient, 1)
DEFINE_QUOTIENT(quotients, WIDTH)

#else

#define conjugate(n, z) (z)
#define real_part(z) (z)
#define of_real(x) ((SUM)(x))
#define squared(z) ((z) * (z))
#define larger_part(z) fabs(z)
#define sizes(n, z) fabs(z)
#define quotient(z, by) ((z) / (by))
#define quotients quotient

#endif

#define less_product(c, a, b) multiply_add(1, -(a), b, c)
// The same for vectors and one factor.
#define less_multiple(c, factor, vector) multiply_add(WIDTH, repeat(WIDTH, -(factor)), vector, c)

// What a triangle's diagonal is, as in triangular.hpp.
#define STORED 0
#define UNIT 1
// What elimination saw in a matrix, as in singular.hpp.
#define SOUND 0
#define DOUBTFUL 1
#define ZERO_PIVOT 2
