// Sums over windows of any size, each by one work-item, which takes a RUN of them. With an estimate it computes only
// those that are not finite there: one NaN or infinity spoils all of an FFT's results, but few of the true ones.

#if PARTS_IN_VECTOR == 2
#define IS_FINITE(item) all(isfinite(item))
#else
#define IS_FINITE(item) isfinite(item)
#endif
// Short sums keep a float's error small.
#define BLOCK 64

KERNEL(GROUP)
clave_convolve(PARAMETERS, global const clave_item* restrict weights, const ulong weights_at, const ulong depth,
               const ulong height, const ulong width, const ulong window_z, const ulong window_y, const ulong window_x,
               global const clave_item* estimate, const ulong estimate_at, const ulong result_count,
               const long batch_stride, const long z_stride, const long y_stride, const long x_stride) {
    const POSITION first = get_global_id(0) * RUN, end = min((ulong)first + RUN, result_count);
    for (POSITION position = first; position < end; ++position) {
        const POSITION row = position / (POSITION)width, plane = row / (POSITION)height, batch = plane / (POSITION)depth;
        const POSITION x = position - row * width, y = row - plane * height, z = plane - batch * depth;
#if HAS_ESTIMATE
        const clave_item guess = estimate[estimate_at + batch * batch_stride + z * z_stride + y * y_stride + x * x_stride];
        if (IS_FINITE(guess)) {
            WRITE(1)(STORES, batch, PLACE(z, y, x), guess);
            continue;
        }
#endif
        global const clave_item* weight = weights + weights_at;
        clave_item sum = 0;
        for (POSITION dz = 0; dz < window_z; ++dz) {
            for (POSITION dy = 0; dy < window_y; ++dy) {
                for (POSITION block = 0; block < window_x; block += BLOCK) {
                    clave_item part = 0;
                    for (POSITION dx = block; dx < min(block + BLOCK, (POSITION)window_x); ++dx)
                        part = clave_add_item_product(READ(1)(LOADS, batch, PLACE(z + dz, y + dy, x + dx)), *weight++, part);
                    sum += part;
                }
            }
        }
        WRITE(1)(STORES, batch, PLACE(z, y, x), sum);
    }
}
