// search.cl for keys and values of one complex type. A work-item takes one search at a time.

// The order of a sort: by the real parts and then the imaginary ones, and after all those x + NaN i, NaN + y i and
// NaN + NaN i.
ALWAYS_INLINE bool clave_precedes(const VALUE_TYPE a, const VALUE_TYPE b) {
    const int rank_of_a = 2 * (a.x != a.x) + (a.y != a.y), rank_of_b = 2 * (b.x != b.x) + (b.y != b.y);
    return rank_of_a != rank_of_b ? rank_of_a < rank_of_b : a.x < b.x || (!(a.x > b.x) && a.y < b.y);
}

KERNEL(GROUP) clave_search_complex(PARAMETERS, const ulong length, const ulong per_group, global long* const places,
                                   const long start) {
    const ulong end = min((get_group_id(0) + 1) * per_group, count);
    for (ulong i = get_group_id(0) * per_group + get_local_id(0); i < end; i += GROUP) {
        const VALUE_TYPE value = READ_ITEM(i).value;
        ulong low = 0;
        for (ulong open = length; open > 0; open /= 2) {
            const ulong step = open - open / 2;
            const VALUE_TYPE key = LOOK_UP(low + step - 1).key;
            low += (RIGHT ? !clave_precedes(value, key) : clave_precedes(key, value)) ? step : 0;
        }
        places[start + i] = low;
    }
}
