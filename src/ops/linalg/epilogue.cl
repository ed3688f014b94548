// How a product's kernel hands its sums to an epilogue. The host defines clave_finish1, and the same for
// EPILOGUE_LANES. They take an output's line, its place in that line, and the sum as AS_RESULT gives it.

#define EPILOGUE

// A user's function may have any of these names.
#define gemm clave_product
#define matvec clave_product
#define vector clave_vector
#define pack_columns clave_pack_columns
#define pack_rows clave_pack_rows
#define Factors clave_Factors
#define piece clave_piece
#define Piece clave_Piece
#define load_piece clave_load_piece

#define FINISH(lanes, line, column, sums) JOIN(clave_finish, lanes)(EPILOGUE_ARGUMENTS, line, column, AS_RESULT(lanes, sums))
#define COLUMN_OF(position) ((position) - LINE_OF(position) * LINE_LENGTH)

#if GPU_SHAPE

// Takes the sum for a row-major position.
#define FINISH_AT(position, sum) FINISH(1, LINE_OF(position), COLUMN_OF(position), sum)
#define START_HOLDING
#define FINISH_HELD

#if EPILOGUE_LANES == 4
#define FINISH_FOUR(line, column, four) FINISH(4, line, column, four);
#else
#define FINISH_FOUR(line, column, four)                                                             \
    _Pragma("unroll 1") for (int k = 0; k < min(columns - (column), 4L); ++k, four = ROTATED(four)) \
        FINISH(1, line, (column) + k, ITEM0(four));
#endif

#if EPILOGUE_IS_SHORT
#define FOR_ROWS _Pragma("unroll")
#else
#define FOR_ROWS _Pragma("unroll 1")
#endif

// Takes a work-item's `sums` in gemm_gpu.cl. Each row moves up in its turn, so that the sums stay in registers even if
// the loop is not unrolled.
#define FINISH_TILE(first_line, top, left)                                                          \
    FOR_ROWS for (int i = 0; i < OWN_ROWS; ++i) {                                                   \
        UNROLLED for (int j = 0; j < OWN_COLUMNS; j += 4) {                                         \
            const long row = (top) + OWN_ROW(i), column = (left) + OWN_COLUMN(j);                   \
            SUMS(4) four = (SUMS(4))(sums[0][j], sums[0][j + 1], sums[0][j + 2], sums[0][j + 3]);   \
            if (row < rows && column < columns) FINISH_FOUR((first_line) + row, column, four)       \
        }                                                                                           \
        UNROLLED for (int k = 0; k < (OWN_ROWS - 1) * OWN_COLUMNS; ++k)                             \
            sums[k / OWN_COLUMNS][k % OWN_COLUMNS] = sums[k / OWN_COLUMNS + 1][k % OWN_COLUMNS];    \
    }

#else

// Takes `count` sums of one line from private memory.
#define FINISH_RUN(line, column, count, sums)                                                             \
    {                                                                                                     \
        int done = 0;                                                                                     \
        _Pragma("unroll 1") for (; EPILOGUE_LANES > 1 && done + EPILOGUE_LANES <= (count); done += EPILOGUE_LANES) \
            FINISH(EPILOGUE_LANES, line, (column) + done, LOAD_SUMS((sums) + done));                      \
        _Pragma("unroll 1") for (; done < (count); ++done) FINISH(1, line, (column) + done, (sums)[done]); \
    }
#if EPILOGUE_LANES > 1
#define LOAD_SUMS(from) load_private(REAL, LANES(EPILOGUE_LANES), (const REAL*)(from))
#else
#define LOAD_SUMS(from) (*(from))
#endif

// Sums that come one by one are held until the work-item ends, so that the epilogue runs on vectors. Their positions
// must follow each other, and the host keeps them few enough.
#define START_HOLDING \
    SUM held[32768]; \
    int held_count = 0; \
    ulong held_last = 0;
#define FINISH_AT(position, sum) (held[held_count++] = (sum), held_last = (position))
#define FINISH_HELD                                                                           \
    for (int taken = 0, run = 0; taken < held_count; taken += run) {                          \
        const ulong position = held_last + 1 - held_count + taken;                            \
        run = min((ulong)(held_count - taken), LINE_LENGTH - COLUMN_OF(position));            \
        FINISH_RUN(LINE_OF(position), COLUMN_OF(position), run, held + taken)                 \
    }

#endif
