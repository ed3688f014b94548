// How the GPU shape of a generated kernel reaches memory. The host sees to it that vectors are aligned.

#if BYPASS_CACHE && PTX_LEVEL != 0
// These lines are the first to leave the cache. Vectors under 16 bytes move as ever.
#define AS_QUADS(type)                                    \
    union {                                               \
        JOIN(type, WIDTH) all;                            \
        uint4 quads[(sizeof(type) * WIDTH + 15) / 16];    \
    }
#define FOR_QUADS(type) _Pragma("unroll") for (int quad = 0; quad < sizeof(type) * WIDTH / 16; ++quad)
ALWAYS_INLINE uint4 clave_load_once(global const uint4* place) {
    uint x, y, z, w;
    asm volatile("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"((ulong)place));
    return (uint4)(x, y, z, w);
}
ALWAYS_INLINE void clave_store_once(const uint4 v, global uint4* place) {
    asm volatile("st.global.cs.v4.u32 [%4], {%0, %1, %2, %3};" ::"r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "l"((ulong)place) : "memory");
}
#define LOAD(type, pointer)                                                                   \
    ({                                                                                        \
        AS_QUADS(type) moved;                                                                 \
        if (sizeof moved.all < 16) moved.all = *(global const JOIN(type, WIDTH)*)(pointer);   \
        FOR_QUADS(type) moved.quads[quad] = clave_load_once((global const uint4*)(pointer) + quad); \
        moved.all;                                                                            \
    })
#define STORE(type, value, pointer)                                                           \
    do {                                                                                      \
        AS_QUADS(type) moved;                                                                 \
        moved.all = (value);                                                                  \
        if (sizeof moved.all < 16) *(global JOIN(type, WIDTH)*)(pointer) = moved.all;         \
        FOR_QUADS(type) clave_store_once(moved.quads[quad], (global uint4*)(pointer) + quad); \
    } while (0)
#else
#if READ_AHEAD
#define LOAD(type, pointer) \
    (prefetch_ahead(pointer, READ_AHEAD * sizeof(type)), *(global const JOIN(type, WIDTH)*)(pointer))
#else
#define LOAD(type, pointer) (*(global const JOIN(type, WIDTH)*)(pointer))
#endif
#define STORE(type, value, pointer) (*(global JOIN(type, WIDTH)*)(pointer) = (value))
#endif
#define BEFORE_GATHER(first, stride) ((void)0)
#define STORE_ANYWHERE STORE
// For complex numbers, as so many parts.
#define LOAD_PARTS(part, count, pointer) LOAD(clave_c##part, pointer)
#define STORE_PARTS(part, count, value, pointer) STORE(clave_c##part, value, pointer)

// The item at a place, which is so far into an aligned run. The compiler makes one load for four unrolled turns.
#define LANE_OF_QUAD(quad, lane) (lane == 0 ? quad.s0 : lane == 1 ? quad.s1 : lane == 2 ? quad.s2 : quad.s3)
#define OF_QUAD(type, items, place, turn) \
    LANE_OF_QUAD((*(global const JOIN(type, 4)*)(items + (place - (turn & 3)))), (turn & 3))
