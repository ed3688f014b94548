// The logarithms. With x = 2^exponent * (1 + f), ln(1 + f) is the exact f plus a small tail, and the terms
// are added smallest first.

// ln(1 + f) - f.
ALWAYS_INLINE TYPE NAME(log_tail)(TYPE f) {
#if BITS == 32
    // These terms cost less than a division.
    const SCALAR terms[] = {-0x1.3819aep-4f, 0x1.084486p-3f, -0x1.0f39c4p-3f, 0x1.227252p-3f, -0x1.542742p-3f,
                            0x1.99a3e8p-3f,  -0x1.000426p-2f, 0x1.55555p-2f,  -0x1.fffff8p-2f};
    return POLYNOMIAL(f, terms) * f * f;
#else
    // With s = f / (2 + f) the logarithm is 2 * atanh(s), and 2 * s is f - s * f.
    const SCALAR terms[] = {0x1.2f057b011c17fp-3, 0x1.39a1bd21148e6p-3, 0x1.74663e9ee32fbp-3,
                            0x1.c71c520bc344bp-3, 0x1.24924941ece31p-2, 0x1.999999997fe1ep-2,
                            0x1.5555555555592p-1};
    const TYPE s = f / (2 + f);
    const TYPE square = s * s;
    return s * fma(POLYNOMIAL(square, terms), square, -f);
#endif
}

// `result` where x is finite and above 0, and elsewhere what every logarithm gives.
ALWAYS_INLINE TYPE NAME(log_edges)(TYPE x, TYPE result) {
    const TYPE edge = x == 0 ? (TYPE)-INFINITY : (x < 0 ? (TYPE)NAN : x);
    return (x > 0) & (x < INFINITY) ? result : edge;
}

// The logarithm of 2^exponent * (1 + f) to the base 2 or 10, or the natural one for a `base` of 0.
ALWAYS_INLINE TYPE NAME(log_of_parts)(TYPE exponent, TYPE f, int base) {
    const TYPE tail = NAME(log_tail)(f);
    if (base == 2) {
        const TYPE log2_e_rest = NUMBER(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56);
        return exponent + fma(f, LOG2_E, fma(tail, LOG2_E, f * log2_e_rest));
    }
    if (base == 10) {
        const TYPE log10_e = NUMBER(0x1.bcb7b2p-2f, 0x1.bcb7b1526e50ep-2);
        const TYPE log10_e_rest = NUMBER(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57);
        const TYPE log10_2 = NUMBER(0x1.344136p-2f, 0x1.34413509f79ffp-2);
        const TYPE log10_2_rest = NUMBER(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59);
        const TYPE small = fma(tail, log10_e, fma(f, log10_e_rest, exponent * log10_2_rest));
        return fma(exponent, log10_2, fma(f, log10_e, small));
    }
    return fma(exponent, LN2, f + fma(exponent, LN2_REST, tail));
}

// Denormals and edges cost as much as the logarithm itself, so most vectors skip them. Both ways give a
// normal lane the same bits.
ALWAYS_INLINE TYPE NAME(logarithm)(TYPE x, int base) {
    TYPE exponent;
    if (ANY(!((x >= SMALLEST_NORMAL) & (x < INFINITY)))) {
        const TYPE f = NAME(split_exponent)(x, &exponent);
        return NAME(log_edges)(x, NAME(log_of_parts)(exponent, f, base));
    }
    const TYPE f = NAME(split_normal)(x, &exponent);
    return NAME(log_of_parts)(exponent, f, base);
}

ALWAYS_INLINE TYPE NAME(log)(TYPE x) { return NAME(logarithm)(x, 0); }
ALWAYS_INLINE TYPE NAME(log2)(TYPE x) { return NAME(logarithm)(x, 2); }
ALWAYS_INLINE TYPE NAME(log10)(TYPE x) { return NAME(logarithm)(x, 10); }

ALWAYS_INLINE TYPE NAME(log1p)(TYPE x) {
    const TYPE sum = 1 + x;
    TYPE exponent;
    const TYPE rounded_f = NAME(split_normal)(sum, &exponent);
    // Near 0, x is the exact f. Further out, what the sum lost comes back through the derivative.
    const TYPE f = exponent == 0 ? x : rounded_f;
    const TYPE lost = exponent == 0 ? (TYPE)0 : (x - (sum - 1)) / sum;
    const TYPE small = NAME(log_tail)(f) + fma(exponent, LN2_REST, lost);
    return x == 0 ? x : NAME(log_edges)(sum, fma(exponent, LN2, f + small));
}

// The inverse hyperbolic functions, each as log1p of a sum in which nothing cancels. From this size on, a square
// swallows the 1 beside it, and asinh and acosh are both ln(2 * x).
#define SQUARE_SWALLOWS_ONE 0x1p28f

ALWAYS_INLINE TYPE NAME(asinh)(TYPE x) {
    const TYPE size = fabs(x);
    const TYPE near = size + size * size / (1 + sqrt(fma(size, size, (TYPE)1)));
    const TYPE result = NAME(log1p)(size > SQUARE_SWALLOWS_ONE ? size - 1 : near);
    return NAME(flip_sign)(size > SQUARE_SWALLOWS_ONE ? result + LN2 : result, NAME(sign_bit)(x));
}

ALWAYS_INLINE TYPE NAME(acosh)(TYPE x) {
    const TYPE excess = x < 1 ? (TYPE)NAN : x - 1;
    const TYPE near = excess + sqrt(fma(excess, excess, 2 * excess));
    const TYPE result = NAME(log1p)(x > SQUARE_SWALLOWS_ONE ? excess : near);
    return x > SQUARE_SWALLOWS_ONE ? result + LN2 : result;
}

ALWAYS_INLINE TYPE NAME(atanh)(TYPE x) {
    const TYPE size = fabs(x);
    const TYPE ratio = 2 * size / (1 - size);
    return NAME(flip_sign)(NAME(log1p)(size < 0.5f ? fma(ratio, size, 2 * size) : ratio) * 0.5f, NAME(sign_bit)(x));
}
