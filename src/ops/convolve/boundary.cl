// What both kernels share. The window of result (z, y, x) starts at item (z - before_z, y - before_y, x - before_x).

#define OWN_PARAMETERS                                                                                               \
    global const clave_item *restrict weights, const ulong weights_at, const ulong results_z, const ulong results_y, \
        const ulong results_x, const ulong items_z, const ulong items_y, const ulong items_x, const ulong before_z,  \
        const ulong before_y, const ulong before_x

// BOUNDARY is a PadMode. These three are `reflect`, `symmetric` and `wrap`.
RARELY_CALLED POSITION clave_turned(const POSITION position, const POSITION length) {
    const POSITION period = BOUNDARY == 2 ? max(2 * length - 2, (POSITION)1) : BOUNDARY == 3 ? 2 * length : length;
    const POSITION turned = (position % period + period) % period;
    return turned < length ? turned : period - turned - (BOUNDARY == 3);
}

// The item that `pad` would put at a position along an axis, or -1 for a zero.
ALWAYS_INLINE POSITION clave_source(const POSITION position, const POSITION length) {
    if (position >= 0 && position < length) return position;
    return BOUNDARY == 0 ? -1 : BOUNDARY == 1 ? (position < 0 ? 0 : length - 1) : clave_turned(position, length);
}

// Takes what clave_source gives.
#define ITEM_AT(z, y, x) (BOUNDARY != 0 || ((z) | (y) | (x)) >= 0 ? READ(1)(LOADS, batch, PLACE(z, y, x)) : (clave_item)0)

// Adds the window of result (z, y, x) to `sum`. It leaves out the zeros beyond the ends, which would make NaN of an
// infinite weight. Short sums keep a float's error small.
#define ADD_WINDOW(sum, z, y, x, window_z, window_y, window_x)                                                  \
    _Pragma("unroll 1") for (POSITION row = 0; row < (window_z) * (window_y); ++row) {                          \
        const POSITION from_z = clave_source((z) + row / (window_y) - (POSITION)before_z, items_z);             \
        const POSITION from_y = clave_source((y) + row % (window_y) - (POSITION)before_y, items_y);             \
        for (POSITION block = 0; block < (window_x) && (from_z | from_y) >= 0; block += 64) {                   \
            clave_item part = 0;                                                                                \
            _Pragma("unroll 1") for (POSITION dx = block; dx < min(block + 64, (POSITION)(window_x)); ++dx) {   \
                const POSITION from_x = clave_source((x) + dx - (POSITION)before_x, items_x);                   \
                if (from_x < 0) continue;                                                                       \
                const clave_item item = READ(1)(LOADS, batch, PLACE(from_z, from_y, from_x));                   \
                part = clave_add_item_product(item, weights[WEIGHT_STEP * (row * (window_x) + dx)], part);      \
            }                                                                                                   \
            sum += part;                                                                                        \
        }                                                                                                       \
    }
