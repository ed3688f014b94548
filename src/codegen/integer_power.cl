// A power of integers by repeated squaring, for a scalar or vector TYPE. It wraps as multiplication does.

// Narrow lanes are widened, since they would be promoted to int, whose overflow is undefined.
#if BITS == 64
#define WORD UNSIGNED
#elif LANES == 1
#define WORD uint
#else
#define WORD JOIN(uint, LANES)
#endif
#if LANES == 1
#define ANY_LEFT(exponent) (exponent != 0)
#else
#define ANY_LEFT(exponent) any(exponent != (WORD)0)
#endif

TYPE NAME(power)(TYPE a, TYPE b) {
    WORD base = JOIN(convert_, WORD)(AS(UNSIGNED, a));
    WORD result = (WORD)1;
    for (WORD exponent = JOIN(convert_, WORD)(AS(UNSIGNED, b)); ANY_LEFT(exponent); exponent >>= 1) {
        result *= (exponent & (WORD)1) != (WORD)0 ? base : (WORD)1;
        base *= base;
    }
    return AS(TYPE, JOIN(convert_, UNSIGNED)(result));
}

#undef WORD
#undef ANY_LEFT
