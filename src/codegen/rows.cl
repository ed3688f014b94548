// What both shapes of a kernel over rows share. The code generator defines the other upper-case names.
//
// A task is one row, or ACROSS a vector of rows. In a map it is one segment of those. A team takes a task, and each
// of its MEMBERS a segment, whose length is a power of two so that their trees make one. A member goes through its
// segment in blocks of UNROLL turns. It is a GANG of work-items, which take neighbouring vectors in each turn.

#define ALONG (ACROSS ? 1 : WIDTH)
#define TURN (GANG * ALONG)
#define BLOCK (UNROLL * TURN)

// The blocks of the member whose segment starts at `begin`. A gang exchanges cells in step with the others.
#define COUNT_BLOCKS \
    (LEVELS == 1 ? 1 : GANG > 1 ? segment / BLOCK : (min(segment, length - min(begin, length)) + BLOCK - 1) / BLOCK)

// `item` is where the turn reads. On a CPU, `overlap` of its lanes belong to the vector before.
#define LOCATE_TURN                                                                             \
    const uint start = begin + block * BLOCK + lane * ALONG, wanted = start + turn * TURN;      \
    const bool is_live = has_task && (SHIFTS ? wanted >= own_begin : is_whole || wanted < length); \
    const uint item = CLAMPS || (RAGGED && !ACROSS) ? min(wanted, length - ALONG) : wanted;     \
    const uint overlap = !RAGGED ? 0 : ACROSS ? rows_overlap : wanted - item;

#define STORE_LANES(type, value, pointer, stride, first)                  \
    {                                                                     \
        union {                                                           \
            JOIN(type, WIDTH) all;                                        \
            type each[WIDTH];                                             \
        } stored;                                                         \
        stored.all = value;                                               \
        for (int k = first; k < WIDTH; ++k) (pointer)[k * (stride)] = stored.each[k]; \
    }
