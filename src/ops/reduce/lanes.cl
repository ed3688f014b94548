// Every reduction makes one tree: neighbours are combined in pairs, then neighbouring pairs, and so on, and a
// value without a partner moves up as it is. The result then depends on nothing but the items and their order.

// One level of that tree over the lanes of `a` and then `b`.
ALWAYS_INLINE clave_vector clave_pair_up(const clave_vector a, const clave_vector b) {
    clave_vector evens, odds;
    UNZIP(evens, odds, a, b)
    return clave_combine_vectors(evens, odds);
}

ALWAYS_INLINE clave_item clave_combine_lanes(const clave_vector all) {
    clave_vector lanes = all;
#pragma unroll
    for (int left = WIDTH; left > 1; left /= 2) lanes = clave_pair_up(lanes, lanes);
    clave_item item;
    FIRST_LANE(item, lanes)
    return item;
}

