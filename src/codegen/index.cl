// A user's index along an axis of `length` items, for a scalar or vector TYPE of 32 or 64 bits. A negative one counts
// from the end. One that is outside raises an error, and becomes `instead`.

ALWAYS_INLINE TYPE NAME(_index)(TYPE index, TYPE length, TYPE instead, global int* const fault, const int row) {
    const UNSIGNED place = AS(UNSIGNED, index) + AS(UNSIGNED, index < (TYPE)0 ? length : (TYPE)0);
#if LANES == 1
    if (place >= (UNSIGNED)length) clave_raise(fault, row, index, IS_SIGNED, length);
#else
    if (any_lane(place >= AS(UNSIGNED, length))) {
        // The axis has items, so 0 is never bad.
        union {
            TYPE all;
            SCALAR each[LANES];
        } bad = {place >= AS(UNSIGNED, length) ? index : (TYPE)0};
        SCALAR first = 0;
        _Pragma("unroll") for (int i = LANES - 1; i >= 0; --i) first = bad.each[i] != 0 ? bad.each[i] : first;
        clave_raise(fault, row, first, IS_SIGNED, length.s0);
    }
#endif
    return place < AS(UNSIGNED, length) ? AS(TYPE, place) : instead;
}
