// Each group takes a run of values. A work-item halves IN_FLIGHT searches in step and with no branch, so that
// their loads overlap. In the CPU shape a group is one work-item with a long run; on a GPU the run is one
// tile.

#define MANY(name) JOIN(name, IN_FLIGHT)
#define KEY_AT(place) LOOK_UP(place).key
#define FOR_SLOTS(k) for (int k = 0; k < IN_FLIGHT; ++k)

// A value is rounded to the keys' type in the direction that leaves its place the same, so any two types
// compare exactly. With the two zeros equal and NaN last, these keys go before it:
#if RIGHT
#define GOES_BEFORE(key, value) ((key) <= (value))
#define ROUNDED(value) floor(value)
#define TO_FLOAT_KEY JOIN(JOIN(convert_, KEY), _rtn)
#else
#define GOES_BEFORE(key, value) (~((key) >= (value)) & ((key) == (key)))
#define ROUNDED(value) ceil(value)
#define TO_FLOAT_KEY JOIN(JOIN(convert_, KEY), _rtp)
#endif

// The value as a key. `beyond` becomes -1 or 1 if it goes before or after all that a key can hold.
ALWAYS_INLINE KEY clave_as_key(const VALUE_TYPE value, int* const beyond) {
#if KEY_IS_FLOAT
    *beyond = RIGHT && value != value;
    return TO_FLOAT_KEY(value);
#else
    const ulong most = ULONG_MAX >> (64 - 8 * sizeof(KEY) + KEY_IS_SIGNED);
    const long least = KEY_IS_SIGNED ? -1 - (long)most : 0;
#if VALUE_IS_FLOAT
    const VALUE_TYPE whole = ROUNDED(value);
    *beyond = whole < (VALUE_TYPE)least ? -1 : !(whole < 2 * (VALUE_TYPE)(most / 2 + 1));
    return *beyond ? 0 : (KEY)whole;
#else
    *beyond = value < 0 ? -((long)value < least) : (ulong)value > most;
    return (KEY)value;
#endif
#endif
}

KERNEL(GROUP) clave_search(PARAMETERS, const ulong length, const ulong per_group, global long* const places,
                           const long start) {
    const ulong end = min((get_group_id(0) + 1) * per_group, count);
    const ulong begin = get_group_id(0) * per_group;
    for (ulong first = begin + get_local_id(0); first < end; first += GROUP * IN_FLIGHT) {
        KEY wanted[IN_FLIGHT];
        int beyond[IN_FLIGHT];
        FOR_SLOTS(k) wanted[k] = clave_as_key(READ_ITEM(min(first + k * GROUP, end - 1)).value, beyond + k);
        // A place lies from `low` to `low + open`. These are vectors, since compilers make branches of
        // scalars.
        const MANY(KEY) values = load_private(KEY, IN_FLIGHT, wanted);
        MANY(ulong) low = 0;
        ulong found[IN_FLIGHT];
        for (ulong open = length; open > 0; open /= 2) {
            const ulong step = open - open / 2;
            const MANY(ulong) probe = low + (step - 1);
            const MANY(KEY) keys = (MANY(KEY))(each_lane(IN_FLIGHT, KEY_AT, probe));
            low += AS(MANY(ulong), JOIN(convert_, MANY(long))(GOES_BEFORE(keys, values))) & step;
        }
        MANY(vstore)(low, 0, found);
        FOR_SLOTS(k) {
            if (first + k * GROUP < end)
                places[start + first + k * GROUP] = beyond[k] == 0 ? found[k] : (beyond[k] < 0 ? 0 : length);
        }
    }
}
