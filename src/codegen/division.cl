// Division that rounds down, as in Python and NumPy, for one scalar TYPE.

#if IS_FLOAT

TYPE NAME(remainder)(TYPE a, TYPE b) {
    const TYPE left = fmod(a, b);
    if (left == 0) return copysign((TYPE)0, b);
    return (left < 0) != (b < 0) ? left + b : left;
}

// Built on the exact fmod rather than on floor(a / b), which can disagree with the remainder: 1 // 0.1 is 9.
TYPE NAME(floor_divide)(TYPE a, TYPE b) {
    if (b == 0) return a / b;
    const TYPE left = fmod(a, b);
    TYPE nearly_whole = (a - left) / b;
    if (left != 0 && (left < 0) != (b < 0)) nearly_whole -= 1;
    if (nearly_whole == 0) return copysign((TYPE)0, a / b);
    const TYPE below = floor(nearly_whole);
    return nearly_whole - below > (TYPE)0.5f ? below + 1 : below;
}

#else

// A divisor of 0, or of -1 under the smallest integer, would trap on a CPU.

TYPE NAME(remainder)(TYPE a, TYPE b) {
    if (b == 0 || (IS_SIGNED && b == (TYPE)-1)) return 0;
    const TYPE left = a % b;
    return left != 0 && (left < 0) != (b < 0) ? left + b : left;
}

// One division of magnitudes, with no branch, so that a compiler can share a divisor's reciprocal between items.
TYPE NAME(floor_divide)(TYPE a, TYPE b) {
#if BITS == 64
    typedef ulong word;
#else
    typedef uint word;
#endif
    const word wide_a = BITS == 16 ? keep_wide(1, (uint)a) : (word)a, wide_b = BITS == 16 ? keep_wide(1, (uint)b) : (word)b;
    const bool is_negative = (a < 0) != (b < 0);
    const word divisor = b == 0 ? 1 : b < 0 ? -wide_b : wide_b;
    const word size = ((a < 0 ? -wide_a : wide_a) + (is_negative ? divisor - 1 : 0)) / divisor;
    const word quotient = b == 0 ? 0 : is_negative ? -size : size;
    return BITS == 16 ? (TYPE)keep_wide(1, quotient) : (TYPE)quotient;
}

#endif
