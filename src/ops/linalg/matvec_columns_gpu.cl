// The GPU shape for a matrix that lies column by column, as a transposed one does. A team sums one segment of
// one strip of rows. Its members stand 2^across_log side by side, each with one piece of the outputs, and
// 2^depth_log deep, taking the columns in turn; so short columns are read as one run too. They add their
// parts up in local memory. Without an x, every factor is 1: that adds up the segments of an earlier launch.
// The host defines GROUP and LOADS (in flight), and promises whole pieces.

#define ADD_LOADED(k) sums = add_column(WIDEN_INPUT(WIDTH, loaded[k]), WIDEN_INPUT(1, factors[k]), sums)

KERNEL(GROUP)
matvec(PRODUCT, const ulong strips, const ulong across_log, const ulong depth_log) {
    local piece parts[GROUP];
    const uint id = get_local_id(0);
    const uint across_bits = across_log, depth_bits = depth_log;
    const uint depth = 1U << depth_bits;
    const uint level = (id >> across_bits) & (depth - 1);
    const ulong task = ((ulong)get_group_id(0) * GROUP + id) >> (across_bits + depth_bits);
    const ulong band = strips == 1 ? task : task / strips;
    const ulong batch = segments == 1 ? band : band / segments;
    const ulong segment = band - batch * segments;
    const long row = (((task - band * strips) << across_bits) + (id & ((1U << across_bits) - 1))) * WIDTH;
    const bool has_task = batch < batches && row < rows;

    piece sums = 0;
    if (has_task) {
        const long begin = segment * segment_length;
        const uint length = min(segment_length, columns - begin);
        a = A_OF(batch) + row * a_row + (begin + level) * a_column;
        // Loading an item that is then dropped keeps branches from between the loads.
        global const INPUT* factor = x_at >= 0 ? X_OF(batch) + (begin + level) * x_column : a;
        const long a_step = a_column * depth, x_step = x_column * depth;
        INPUTS(WIDTH) loaded[LOADS];
        INPUT factors[LOADS];
        uint i = level;
        for (; i + (LOADS - 1) * depth < length; i += LOADS * depth) {
#pragma unroll
            for (int k = 0; k < LOADS; ++k, a += a_step, factor += x_step) {
                loaded[k] = *(global const INPUTS(WIDTH)*)a;
                factors[k] = *factor;
            }
#pragma unroll
            for (int k = 0; k < LOADS; ++k) ADD_LOADED(k);
        }
        // What is left, which in a wide matrix is everything, is in flight together too.
#pragma unroll
        for (int k = 0; k < LOADS - 1; ++k, a += a_step, factor += x_step) {
            const bool inside = i + k * depth < length;
            loaded[k] = inside ? *(global const INPUTS(WIDTH)*)a : (INPUTS(WIDTH))0;
            factors[k] = inside ? *factor : (INPUT)0;
        }
#pragma unroll
        for (int k = 0; k < LOADS - 1; ++k) ADD_LOADED(k);
    }

    if (depth > 1) parts[id] = sums;
    for (uint reach = depth / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (level < reach) parts[id] = sums += parts[id + (reach << across_bits)];
    }
    if (has_task && level == 0) {
        store_sums(Y_OF(batch, segment, row), y_row, sums, VALUE_OF(alpha), VALUE_OF(beta));
    }
}
