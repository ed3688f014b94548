// pow, as e^(y * ln |x|). The product magnifies the logarithm's error by up to 745, so both are carried as a
// value and a rest. That needs no wider type, and makes a small whole power of a whole number exact.

// What rounding took from sum = large + small.
ALWAYS_INLINE TYPE NAME(sum_rest)(TYPE large, TYPE small, TYPE sum) { return large - sum + small; }

// ln(x), for a finite x above 0, from 2 * atanh(s) with s = f / (2 + f).
ALWAYS_INLINE TYPE NAME(log_with_rest)(TYPE x, TYPE* rest) {
    // This ln(2) is short enough for its product with an exponent to be exact.
    const TYPE short_ln2 = NUMBER(0x1.62e4p-1f, 0x1.62e42fefa38p-1);
    const TYPE short_ln2_rest = NUMBER(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45);
#if BITS == 32
    const SCALAR terms[] = {0x1.e2f52cp-3f, 0x1.2438e2p-2f, 0x1.999a7ap-2f, 0x1.555554p-1f};
#else
    const SCALAR terms[] = {0x1.0e44b75201385p-3, 0x1.0f7fb30ecb1f6p-3, 0x1.3b1eee4de8c91p-3,
                            0x1.745ce9d74205ep-3, 0x1.c71c722d8861bp-3, 0x1.2492492457be6p-2,
                            0x1.9999999999b31p-2};
#endif
    TYPE exponent;
    const TYPE f = NAME(split_exponent)(x, &exponent);
#if BITS == 32
    const TYPE s = divide_roughly(f, 2 + f);  // its remainder makes up for that
#else
    const TYPE s = f / (2 + f);
#endif
    const TYPE square = s * s;
    const TYPE cube = square * s;

    const TYPE whole = exponent * short_ln2;
    TYPE head = whole + (s + s);
    TYPE tail = fma(exponent, short_ln2_rest, NAME(sum_rest)(whole, s + s, head));
    // The division's remainder adds itself over 1 + s to the logarithm.
    const TYPE remainder = fma(-s, f, f - (s + s));
    tail = fma(remainder, 1 + square - (s + cube), tail);
#if BITS == 32
    tail = fma(POLYNOMIAL(square, terms), cube, tail);
#else
    // Doubles magnify more, so the term 2/3 * s^3 is left out of the polynomial and gets a rest too.
    const TYPE two_thirds = 0x1.5555555555555p-1;
    const TYPE cube_rest = fma(fma(s, s, -square), s, fma(square, s, -cube));
    const TYPE term = cube * two_thirds;
    const TYPE longer = head + term;
    tail += fma(cube_rest, two_thirds, fma(cube, two_thirds, -term)) + NAME(sum_rest)(head, term, longer);
    tail = fma(fma(POLYNOMIAL(square, terms), square, (TYPE)0x1.5555555555555p-55), cube, tail);
    head = longer;
#endif
    const TYPE sum = head + tail;
    *rest = NAME(sum_rest)(head, tail, sum);
    return sum;
}

// e^(x + rest), for a small rest. Only the last addition rounds by much.
ALWAYS_INLINE TYPE NAME(exp_with_rest)(TYPE x, TYPE rest) {
    rest = fabs(x) < EXP_REACH ? rest : (TYPE)0;
    x = NAME(at_least)(NAME(at_most)(x, EXP_REACH), -EXP_REACH);
    const TYPE held = fma(x, LOG2_E, SCALE_ROUNDER);
    const TYPE k = held - SCALE_ROUNDER;
    const TYPE r = fma(k, -LN2, x);
    const TYPE head = 1 + r;
    const TYPE tail = fma(NAME(exp_series)(r), r * r, NAME(sum_rest)(1, r, head));
    return NAME(scale)(head + fma(fma(k, -LN2_REST, rest), head + tail, tail), held);
}

// C99's cases. `result` is |x|^y where both are finite and x is not 0.
ALWAYS_INLINE TYPE NAME(pow_edges)(TYPE x, TYPE y, TYPE result) {
    const TYPE size = fabs(x);
    const TYPE extreme = (size < 1) == (y < 0) ? (TYPE)INFINITY : (TYPE)0;
    result = (size == 0) | (size == INFINITY) | (fabs(y) == INFINITY) ? extreme : result;
    result = size == 1 ? (TYPE)1 : result;

    const TYPE all_whole = NUMBER(0x1p23f, 0x1p52);
    const TYPE rounder = fabs(y) < all_whole ? all_whole : (TYPE)0;
    const TYPE held = fabs(y) + rounder;
    const TYPE negated_if_odd = NAME(flip_sign)(result, NAME(sign_bit)(x) & AS(UNSIGNED, held) << (BITS - 1));
    const TYPE if_whole = fabs(y) < 2 * all_whole ? negated_if_odd : result;
    const TYPE if_not_whole = (x < 0) & (x > -INFINITY) ? (TYPE)NAN : result;
    result = held - rounder == fabs(y) ? if_whole : if_not_whole;

    result = (x != x) | (y != y) ? (TYPE)NAN : result;
    return (x == 1) | (y == 0) ? (TYPE)1 : result;
}

ALWAYS_INLINE TYPE NAME(pow)(TYPE x, TYPE y) {
    TYPE rest;
    const TYPE logarithm = NAME(log_with_rest)(fabs(x), &rest);
    const TYPE product = y * logarithm;
    const TYPE result = NAME(exp_with_rest)(product, fma(y, rest, fma(y, logarithm, -product)));
    // The sum is finite only if both are; its own overflow merely takes the longer way.
    return ANY(!((x > 0) & (x + fabs(y) < INFINITY))) ? NAME(pow_edges)(x, y, result) : result;
}
