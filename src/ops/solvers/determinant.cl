// A work-item multiplies the pivots of one matrix. It keeps their exponent apart, so that only a result can overflow.

KERNEL(GROUP)
determinant(MATRICES(a), STRIDED(int, pivots), MATRICES(values), MATRICES(signs), STRIDED(REAL, logs), const long count,
            const int size) {
    const long matrix = get_global_id(0);
    if (matrix >= count) return;
    LOCATE(a, matrix), LOCATE(pivots, matrix), LOCATE(values, matrix), LOCATE(signs, matrix), LOCATE(logs, matrix);
    SUM product = of_real(1);
    int exponent = 0;
    bool is_singular = false;
    for (int j = 0; j < size; ++j) {
        const SUM pivot = AT(pivots, j, 0) == j ? AT(a, j, j) : -AT(a, j, j);
        is_singular |= is_zero(pivot);
        const int own = exponent_of(larger_part(pivot));
        const SUM fraction = ldexp(pivot, -own);
        product = scaled(1, fraction, product);
        const int rest = exponent_of(larger_part(product));
        product = ldexp(product, -rest);
        exponent += own + rest;
    }
    const REAL length = sqrt(squared(product));
    *values = is_singular ? (SUM)0 : ldexp(product, exponent);
#if IS_COMPLEX
    *signs = is_singular ? (SUM)0 : product / length;
#else
    *signs = is_singular ? 0 : (product < 0 ? -1 : 1);
#endif
    // Near 1, the logarithms of the two parts would cancel.
    const int kept = clamp(exponent, -2, 2);
    *logs = is_singular ? -INFINITY : fma((REAL)(exponent - kept), log((REAL)2), log(ldexp(length, kept)));
}
