// The CPU shape for a matrix that lies column by column, as a transposed one does. A task is one segment of
// one strip of rows, whose sums stay in the nearest cache while the columns stream past, four at a time. The
// last piece of a column overlaps the one before it, so no loop goes item by item. Without an x, every factor
// is 1: that adds up the segments of an earlier launch.
// The host defines STRIP, in pieces, and promises at least WIDTH rows.

#define AT_ONCE 4
#define FACTOR(column) (x_at < 0 ? (SUM)0 : WIDEN_INPUT(1, vector[(column) * x_column]))

KERNEL(1)
matvec(PRODUCT, const ulong strips, const ulong tasks_per_item) {
    const SUM alpha = VALUE_OF(alpha), beta = VALUE_OF(beta);
    START_HOLDING
    const long step = STEP(a_row);
    piece sums[STRIP];
    const ulong first_task = get_group_id(0) * tasks_per_item;
    const ulong end_task = min(first_task + tasks_per_item, batches * segments * strips);
    for (ulong task = first_task; task < end_task; ++task) {
        const long first = task % strips * (STRIP * WIDTH);
        const ulong segment = task / strips % segments;
        const long batch = task / strips / segments;
        const long height = min((long)(STRIP * WIDTH), (long)rows - first);
        const long pieces = (height + WIDTH - 1) / WIDTH;
        const long stop = min((segment + 1) * segment_length, columns);
        global const INPUT* strip = A_OF(batch) + first * step;
        global const INPUT* vector = X_OF(batch);

        for (long p = 0; p < pieces; ++p) sums[p] = 0;
        long column = segment * segment_length;
        for (; column + AT_ONCE <= stop; column += AT_ONCE) {
            SUM factors[AT_ONCE];
#pragma unroll
            for (int k = 0; k < AT_ONCE; ++k) factors[k] = FACTOR(column + k);
            for (long p = 0; p < pieces; ++p) {
                global const INPUT* from = strip + column * a_column + min(p * WIDTH, height - WIDTH) * step;
                piece sum = 0;  // apart from the running one, so that short columns need not wait for it
#pragma unroll
                for (int k = 0; k < AT_ONCE; ++k) {
                    prefetch_ahead(from + k * a_column, PREFETCH_BYTES / 2);
                    sum = add_column(load_piece(from + k * a_column, step), factors[k], sum);
                }
                sums[p] += sum;
            }
        }
        for (; column < stop; ++column) {
            const SUM factor = FACTOR(column);
            for (long p = 0; p < pieces; ++p) {
                global const INPUT* from = strip + column * a_column + min(p * WIDTH, height - WIDTH) * step;
                sums[p] = add_column(load_piece(from, step), factor, sums[p]);
            }
        }

        PLACE output = Y_OF(batch, segment, first);
        const long whole = height / WIDTH;
        for (long p = 0; p < whole; ++p) store_sums(output + p * WIDTH * y_row, y_row, sums[p], alpha, beta);
        const Piece last = {sums[pieces - 1]};
        for (long i = whole * WIDTH; i < height; ++i) {
            store_sum(output + i * y_row, last.lanes[i - (height - WIDTH)], alpha, beta);
        }
    }
    FINISH_HELD
}
