// What all kernels of c = alpha * a * b + beta * c share.
//
// A task is one segment of the inner axis of one matrix of a batch, and has its own matrix in c. An operand has an
// outer axis, of rows in a and of columns in b, so that both are handled alike.

#define OPERAND(name) \
    global const INPUT *restrict name, const long name##_at, const long name##_batch, const long name##_outer, \
        const long name##_inner
#define GEMM_PARAMETERS                                                                                          \
    const long rows, const long columns, const long whole_depth, const long segment, const uint segments,        \
        OPERAND(a), OPERAND(b), global OUTPUT *restrict c, const long c_at, const long c_task, const long c_row, \
        const long c_column BATCH_PARAMETERS, COEFFICIENT(alpha), COEFFICIENT(beta) EPILOGUE_PARAMETERS

// Moves the pointers to a task, and declares its `depth`.
#define LOCATE_TASK(task)                                                                \
    const long skipped = segments == 1 ? 0 : (task) % segments * segment;                \
    const long depth = min(segment, whole_depth - skipped);                              \
    const long matrix = segments == 1 ? (task) : (task) / segments;                      \
    a += a_at + matrix * a_batch + BATCH_JUMPS(left, matrix) + skipped * a_inner;        \
    b += b_at + matrix * b_batch + BATCH_JUMPS(right, matrix) + skipped * b_inner;       \
    c += c_at + (long)(task) * c_task + BATCH_JUMPS(output, matrix);
