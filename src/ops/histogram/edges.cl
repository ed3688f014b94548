// clave_edge gives the least ITEM that is not below a bin's lower edge. Even edges are worked out here, so
// that a call uploads nothing. The values of EDGES are those of Binning::Edges.

#define ROUNDED 0
#define RATIONAL 1
#define GIVEN 2
#define CONVERT(type, how) JOIN(JOIN(convert_, type), how)

#if EDGES == GIVEN

#define EDGE_PARAMETERS \
    const uint bins, global const GIVEN_TYPE* const given, const long from, const long stride
#define EDGE_ARGUMENTS bins, given, from, stride

ALWAYS_INLINE ITEM clave_edge(EDGE_PARAMETERS, const uint i) {
    const GIVEN_TYPE edge = given[from + i * stride];
#if IS_FLOAT
    return CONVERT(ITEM, _rtp)(edge);
#elif GIVEN_IS_FLOAT
    return CONVERT(ITEM, _sat)(ceil(edge));
#else
    return (ITEM)edge;
#endif
}

#else

#define EDGE_PARAMETERS const uint bins, const ulong low, const ulong step, const ulong rest
#define EDGE_ARGUMENTS bins, low, step, rest

#if EDGES == RATIONAL

NEVER_INLINE ITEM clave_edge(EDGE_PARAMETERS, const uint i) {
    return (ITEM)(low + i * step + (i * rest + bins - 1) / bins);
}

#elif HAS_DOUBLE

ALWAYS_INLINE ITEM clave_edge(EDGE_PARAMETERS, const uint i) {
    const double edge = i * as_double(step) + as_double(low);
#if IS_FLOAT
    return (ITEM)edge;
#else
    return CONVERT(ITEM, _sat)(ceil(edge));
#endif
}

#else

// The same product and sum in integers, with a double's roundings.
typedef struct {
    long digits;
    int power;
} clave_real;

// Shifts right, and sets the lowest bit if any is lost, which is all that a later rounding needs to know.
ALWAYS_INLINE long clave_shift_out(const long digits, int by) {
    by = min(by, 63);
    return digits >> by | (((ulong)digits & ((1UL << by) - 1)) != 0);
}

// Rounds to so many bits, none of them below 2^lowest, with a tie to the even side.
ALWAYS_INLINE clave_real clave_round(const long digits, const int power, const int bits, const int lowest) {
    ulong size = abs(digits);
    const int drop = max(64 - (int)clz(size) - bits, lowest - power);
    if (drop > 62) return (clave_real){0, lowest};
    size = drop <= 0 ? size << -drop : (size + (1UL << (drop - 1)) - 1 + (size >> drop & 1)) >> drop;
    return (clave_real){digits < 0 ? -(long)size : (long)size, power + drop};
}

ALWAYS_INLINE clave_real clave_decode(const ulong bits) {
    const int exponent = bits >> 52 & 0x7FF;
    const long size = (bits & ((1UL << 52) - 1)) | (ulong)(exponent != 0) << 52;
    return (clave_real){bits >> 63 ? -size : size, max(exponent, 1) - 1075};
}

NEVER_INLINE ITEM clave_edge(EDGE_PARAMETERS, const uint i) {
    clave_real edge = clave_decode(low);
    if (i != 0) {
        const clave_real width = clave_decode(step);
        const ulong upper = mul_hi((ulong)width.digits, (ulong)i);
        const ulong lower = (ulong)width.digits * i;
        const int excess = max(23 - (int)clz(i), 0);  // of the product's bits over 62
        const bool loses_bits = (lower & ((1UL << excess) - 1)) != 0;
        const long kept = upper << (63 - excess) << 1 | lower >> excess | loses_bits;
        const clave_real product = clave_round(kept, width.power + excess, 53, -1074);

        const int power = max(edge.power, product.power);
        edge = clave_round(clave_shift_out(edge.digits * 256, power - edge.power) +
                               clave_shift_out(product.digits * 256, power - product.power),
                           power - 8, 53, -1074);
    }
#if IS_FLOAT
    edge = clave_round(edge.digits, edge.power, 24, -149);
    return ldexp((float)(int)edge.digits, edge.power);
#else
    if (edge.power >= 0) return (ITEM)((ulong)edge.digits << edge.power);
    return (ITEM)(-(-edge.digits >> min(-edge.power, 63)));
#endif
}

#endif
#endif
