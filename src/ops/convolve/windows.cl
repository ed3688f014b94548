// Sums over windows of any size, each by one work-item, which takes a RUN of them. With an estimate it computes only
// those that are not finite there: one NaN or infinity spoils all of an FFT's results, but few of the true ones.

#if PARTS_IN_VECTOR == 2
#define IS_FINITE(item) all(isfinite(item))
#else
#define IS_FINITE(item) isfinite(item)
#endif

KERNEL(GROUP)
clave_convolve(PARAMETERS, OWN_PARAMETERS, const ulong window_z, const ulong window_y, const ulong window_x,
               global const clave_item* estimate, const ulong estimate_at, const ulong result_count,
               const long batch_stride, const long z_stride, const long y_stride, const long x_stride) {
    weights += weights_at;
    const POSITION depth = results_z, height = results_y, width = results_x;
    const POSITION first = get_global_id(0) * RUN, end = min((ulong)first + RUN, result_count);
    for (POSITION position = first; position < end; ++position) {
        const POSITION row = position / width, plane = row / height, batch = plane / depth;
        const POSITION x = position - row * width, y = row - plane * height, z = plane - batch * depth;
#if HAS_ESTIMATE
        const clave_item guess = estimate[estimate_at + batch * batch_stride + z * z_stride + y * y_stride + x * x_stride];
        if (IS_FINITE(guess)) {
            WRITE(1)(STORES, batch, PLACE(z, y, x), guess);
            continue;
        }
#endif
        clave_item sum = 0;
        ADD_WINDOW(sum, z, y, x, (POSITION)window_z, (POSITION)window_y, (POSITION)window_x)
        WRITE(1)(STORES, batch, PLACE(z, y, x), sum);
    }
}
