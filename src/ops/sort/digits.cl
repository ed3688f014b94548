// A key's digits, whose order is that of the sort. The host defines KEY as the unsigned type of the keys' size,
// KEY_BITS, DIGIT_BITS, IS_COMPLEX and IS_BOOL, INFINITE as the bits of a float's infinity or else 0, and VALUE if
// values move with the keys. `flip` has the bits to invert: the sign of signed keys, and all of them for descending
// order.

#define DIGITS (1U << DIGIT_BITS)
#define PASSES ((KEY_BITS + DIGIT_BITS - 1) / DIGIT_BITS)

#if KEY_BITS == 64
typedef ulong bits;
#else
typedef uint bits;
#endif
#define LAST_KEY ((bits)(KEY)~0UL)

ALWAYS_INLINE bits ordered(const bits key, const bits flip) {
#if IS_COMPLEX
    // By the real part, and then the imaginary. After all those come x + NaN i, NaN + y i and NaN + NaN i.
    const uint2 parts = (uint2)((uint)key, (uint)(key >> 32)), sizes = parts << 1 >> 1;
    const uint real = (parts.x == sizes.x ? sizes.x : -sizes.x) ^ (uint)(flip >> 32);
    const uint imaginary = (parts.y == sizes.y ? sizes.y : -sizes.y) ^ (uint)(flip >> 32);
    if (sizes.x > (uint)INFINITE) return sizes.y > (uint)INFINITE ? LAST_KEY : upsample(~1U, imaginary);
    return sizes.y > (uint)INFINITE ? upsample(~2U, real) : upsample(real, imaginary);
#elif INFINITE
    // As a signed number, in which both zeros are one. Every NaN is the largest, in either order.
    const bits size = key & LAST_KEY >> 1;
    return size > (bits)INFINITE ? LAST_KEY : ((key == size ? size : -size) ^ flip) & LAST_KEY;
#elif IS_BOOL
    return min(key, 1U) ^ flip;
#else
    return key ^ flip;
#endif
}

#define DIGIT_OF(key, shift) ((uint)(ordered(key, flip) >> (shift)) & (DIGITS - 1))

#ifdef VALUE
#define WITH_VALUES(statements) statements
#define VALUE_PARAMETERS \
    , global VALUE *values, ulong values_at, global VALUE *sorted_values, ulong sorted_values_at
#define VALUE_ARGUMENTS , values, values_at, sorted_values, sorted_values_at
#else
#define WITH_VALUES(statements)
#define VALUE_PARAMETERS
#define VALUE_ARGUMENTS
#endif

// Where a pass takes its items from, and where it puts them.
#define PASS_PARAMETERS \
    global KEY *keys, ulong keys_at, global KEY *sorted_keys, ulong sorted_keys_at VALUE_PARAMETERS
#define PASS_ARGUMENTS keys, keys_at, sorted_keys, sorted_keys_at VALUE_ARGUMENTS
#define LOCATE_PASS                \
    keys += keys_at;               \
    sorted_keys += sorted_keys_at; \
    WITH_VALUES(values += values_at; sorted_values += sorted_values_at;)

typedef uint clave_cell;
#define clave_combine(earlier, later) ((earlier) + (later))
