// Adds to one integer or bool while other work-items do. OpenCL 1.2 promises only 32-bit atomics.

ALWAYS_INLINE void clave_atomic_add(global WORD* const buffer, const long place, const WORD value) {
#if IS_BOOL
    if (value) buffer[place] = 1;
#elif WORD_BYTES == 8
    atomic_add_ulong((global ulong*)buffer + place, (ulong)value);
#elif WORD_BYTES == 4
    atomic_add((global uint*)buffer + place, (uint)value);
#else
    // A narrow item is exchanged with its neighbours in one word. The host sees to it that the word exists.
    volatile global uint* const word = (volatile global uint*)buffer + place / (4 / WORD_BYTES);
    const uint shift = place % (4 / WORD_BYTES) * 8 * WORD_BYTES;
    const uint mask = ((1u << 8 * WORD_BYTES) - 1) << shift;
    for (uint seen = atomic_or(word, 0), expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomic_cmpxchg(word, seen, (seen & ~mask) | ((seen + ((uint)value << shift)) & mask));
    }
#endif
}
