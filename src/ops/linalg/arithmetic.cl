// The arithmetic of all products. A kernel reads INPUTs, widens them to SUMs, and narrows each finished sum once to an
// OUTPUT. Most macros here take a count `n`, and work on a vector of so many items. A complex item is two lanes.
// The host defines REAL, which is a lane of a sum, and the other macros in arithmetic_source.

#if IS_COMPLEX
#define PARTS 2
#define LANES1 2
#define LANES2 4
#define LANES4 8
#define LANES8 16
#define LANES(n) JOIN(LANES, n)
#define VECTOR(type, n) JOIN(type, LANES(n))
#define ITEM0(v) (v).s01
#define ITEM1(v) (v).s23
#define ITEM2(v) (v).s45
#define ITEM3(v) (v).s67
#define ROTATED(four) (four).s23456701
#define REPEAT1(x) x
#define REPEAT2(x) x, x
#define REPEAT4(x) x, x, x, x
#define REPEAT8(x) x, x, x, x, x, x, x, x
#define repeat(n, x) ((SUMS(n))(JOIN(REPEAT, n)(x)))
#else
#define PARTS 1
#define LANES(n) n
#define VECTOR1(type) type
#define VECTOR2(type) JOIN(type, 2)
#define VECTOR4(type) JOIN(type, 4)
#define VECTOR8(type) JOIN(type, 8)
#define VECTOR16(type) JOIN(type, 16)
#define VECTOR(type, n) JOIN(VECTOR, n)(type)
#define ITEM0(v) (v).s0
#define ITEM1(v) (v).s1
#define ITEM2(v) (v).s2
#define ITEM3(v) (v).s3
#define ROTATED(four) (four).s1230
#define repeat(n, x) ((SUMS(n))(x))
#endif

#define SUMS(n) VECTOR(REAL, n)
#define INPUTS(n) VECTOR(INPUT_LANE, n)
#define OUTPUTS(n) VECTOR(OUTPUT_LANE, n)
#define SUM SUMS(1)
#define INPUT INPUTS(1)
#define OUTPUT OUTPUTS(1)

#define CONVERT(type, n, x) VECTOR(JOIN(convert_, type), n)(x)
#define widen_plain(n, x) (x)
#define narrow_plain(n, x) (x)
#define widen_integer(n, x) CONVERT(REAL, n, x)
#define narrow_integer(n, x) CONVERT(OUTPUT_LANE, n, x)
#define widen_float16(n, x) JOIN(clave_widen_float16x, n)(x)
#define narrow_float16(n, x) JOIN(clave_narrow_float16x, n)(x)
#define widen_bfloat16(n, x) JOIN(clave_widen_bfloat16x, n)(x)
#define narrow_bfloat16(n, x) JOIN(clave_narrow_bfloat16x, n)(x)
#define widen_bool(n, x) CONVERT(REAL, n, x)
#define narrow_bool(n, x) CONVERT(uchar, n, ((x) != 0) & 1)

// These move more than one item at an address that is aligned only for one.
#define load_inputs(n, from) WIDEN_INPUT(n, load_unaligned(INPUT_LANE, LANES(n), (global const INPUT_LANE*)(from)))
#define load_outputs(n, from) load_unaligned(OUTPUT_LANE, LANES(n), (global const OUTPUT_LANE*)(from))
#define store_outputs(n, items, to) store_unaligned(OUTPUT_LANE, LANES(n), items, (global OUTPUT_LANE*)(to))

#if IS_INTEGER
#define multiply_add_lanes(a, b, c) ((a) * (b) + (c))
#else
#define multiply_add_lanes(a, b, c) fma(a, b, c)
#endif

#if IS_COMPLEX

#define DEFINE_COMPLEX(n, reals, imaginaries, swapped)                                           \
    ALWAYS_INLINE SUMS(n) clave_times_i##n(const SUMS(n) z) {                                    \
        return z.swapped * repeat(n, (SUM)(-1, 1));                                              \
    }                                                                                            \
    ALWAYS_INLINE SUMS(n) clave_multiply_add##n(const SUMS(n) a, const SUMS(n) b, const SUMS(n) c) { \
        return fma(a.imaginaries, clave_times_i##n(b), fma(a.reals, b, c));                      \
    }
DEFINE_COMPLEX(1, s00, s11, s10)
DEFINE_COMPLEX(2, s0022, s1133, s1032)
DEFINE_COMPLEX(4, s00224466, s11335577, s10325476)
DEFINE_COMPLEX(8, s0022446688aaccee, s1133557799bbddff, s1032547698badcfe)
#define times_i(n, z) JOIN(clave_times_i, n)(z)
#define multiply_add(n, a, b, c) JOIN(clave_multiply_add, n)(a, b, c)
#define is_zero(z) ((z).x == 0 && (z).y == 0)
// A real factor keeps an infinity in one part out of the other.
#define scaled(n, factor, sums) \
    ((factor).y == 0 ? (factor).x * (sums) : fma((SUMS(n))((factor).y), times_i(n, sums), (factor).x * (sums)))

#else

#define multiply_add(n, a, b, c) multiply_add_lanes(a, b, c)
#define is_zero(x) ((x) == 0)
#define scaled(n, factor, sums) ((factor) * (sums))

#endif

// An alpha or a beta, which is a number or an item on the device.
#define COEFFICIENT(name) const SUM name##_value, global const SUM* name##_item, const long name##_at
#define VALUE_OF(name) (name##_at < 0 ? name##_value : name##_item[name##_at])

// The new outputs. With a beta of 0 the old ones are not read, so that a NaN among them does no harm.
#define UPDATED(n, sums, old, alpha, beta)                        \
    NARROW_OUTPUT(n, is_zero(beta) ? scaled(n, alpha, sums)       \
                                   : multiply_add(n, repeat(n, beta), WIDEN_OUTPUT(n, old), scaled(n, alpha, sums)))
