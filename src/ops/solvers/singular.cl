// Elimination modulo a prime, which tells whether a matrix is exactly singular. Every float is a whole number times a
// power of two, and so has a residue. A determinant that is not 0 has the residue 0 once in three billion times.
// A group goes through a run of a batch's verdicts, and gives the first matrix that is singular, or else -1.

// No two powers of two that floats have share a residue, and -1 has a root.
#define PRIME 3141593597UL
#define ROOT_OF_MINUS_ONE 2296453533UL

// Times a power of two that is the same for all.
ALWAYS_INLINE ulong residue_of(const REAL x) {
    const ulong bits = AS(BITS, fabs(x)), one = 1UL << (sizeof(REAL) == 4 ? 23 : 52);
    ulong residue = (bits % one + (bits < one ? 0 : one)) % PRIME, power = 2;
    for (uint left = max(bits / one, 1UL); left != 0; left /= 2, power = power * power % PRIME)
        residue = left % 2 != 0 ? residue * power % PRIME : residue;
    return x < 0 ? PRIME - residue : residue;
}

KERNEL(GROUP)
first_singular(MATRICES(a), global const uchar* verdicts, const long verdicts_at, global uint* rooms, const long rooms_at,
               global long* firsts, const long firsts_at, const long count, const long run, const int n) {
    const int id = get_local_id(0);
#if LOCAL_ROWS != 0
    local uint room[LOCAL_ROWS * LOCAL_ROWS];
#else
    global uint* const room = rooms + rooms_at + get_group_id(0) * n * n;
#endif
    long first = -1;
    for (long matrix = get_group_id(0) * run; matrix < min((long)(get_group_id(0) + 1) * run, count) && first < 0; ++matrix) {
        const int verdict = verdicts[verdicts_at + matrix], size = verdict == DOUBTFUL ? n : 0;
        if (verdict == SOUND) continue;
        for (int at = id; at < size * size; at += GROUP) {
            const SUM item = a[a_at + matrix * a_matrix + at / n * a_row + at % n * a_column];
#if IS_COMPLEX
            room[at] = (residue_of(item.x) + residue_of(item.y) * ROOT_OF_MINUS_ONE) % PRIME;
#else
            room[at] = residue_of(item) % PRIME;
#endif
        }
        bool is_singular = verdict == ZERO_PIVOT;
        for (int j = 0; j < size && !is_singular; ++j) {
            synchronize();
            int other = j;
            while (other < n && room[other * n + j] == 0) ++other;
            is_singular = other == n;
            synchronize();
            for (int c = j + id; c < (other == j || is_singular ? 0 : n); c += GROUP)
                room[j * n + c] = ((ulong)room[j * n + c] + room[other * n + c]) % PRIME;
            synchronize();
            for (int i = j + 1 + id / TEAM; i < n; i += GROUP / TEAM) {
                const ulong pivot = room[j * n + j], factor = PRIME - room[i * n + j];
                for (int c = j + 1 + id % TEAM; c < n; c += TEAM)
                    room[i * n + c] = (room[i * n + c] * pivot % PRIME + factor * room[j * n + c]) % PRIME;
            }
        }
        synchronize();
        if (is_singular) first = matrix;
    }
    if (id == 0) firsts[firsts_at + get_group_id(0)] = first;
}
