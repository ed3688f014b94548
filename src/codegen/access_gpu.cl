// How the GPU shape of a generated kernel reaches memory. The host sees to it that vectors are aligned.

#if READ_AHEAD
#define LOAD(type, pointer) \
    (prefetch_ahead(pointer, READ_AHEAD * sizeof(type)), *(global const JOIN(type, WIDTH)*)(pointer))
#else
#define LOAD(type, pointer) (*(global const JOIN(type, WIDTH)*)(pointer))
#endif
#define BEFORE_GATHER(first, stride) ((void)0)
#define STORE(type, value, pointer) (*(global JOIN(type, WIDTH)*)(pointer) = (value))
#define STORE_ANYWHERE STORE
// For complex numbers, as so many parts.
#define LOAD_PARTS(part, count, pointer) LOAD(clave_c##part, pointer)
#define STORE_PARTS(part, count, value, pointer) STORE(clave_c##part, value, pointer)

// The item at a place, which is so far into an aligned run. The compiler makes one load for four unrolled turns.
#define LANE_OF_QUAD(quad, lane) (lane == 0 ? quad.s0 : lane == 1 ? quad.s1 : lane == 2 ? quad.s2 : quad.s3)
#define OF_QUAD(type, items, place, turn) \
    LANE_OF_QUAD((*(global const JOIN(type, 4)*)(items + (place - (turn & 3)))), (turn & 3))
