// How the CPU shape of a generated kernel reaches memory.

#define LOAD(type, pointer) (prefetch_ahead(pointer, PREFETCH_BYTES), load_unaligned(type, WIDTH, pointer))
// Lanes that are a few items apart still make a stream, of up to four lines a vector.
#define BEFORE_GATHER(first, stride)                                                               \
    ((ulong)(stride) <= 8 ? (prefetch_ahead(first, PREFETCH_BYTES), prefetch_ahead(first, PREFETCH_BYTES + 64), \
                      prefetch_ahead(first, PREFETCH_BYTES + 128), prefetch_ahead(first, PREFETCH_BYTES + 192)) \
                   : (void)0)
#define STORE_ANYWHERE(type, value, pointer) store_unaligned(type, WIDTH, value, pointer)
// The same two for complex numbers, as so many parts.
#define LOAD_PARTS(part, count, pointer) \
    (prefetch_ahead(pointer, PREFETCH_BYTES), load_unaligned(part, count, (global const part*)(pointer)))
#define STORE_PARTS(part, count, value, pointer) store_unaligned(part, count, value, (global part*)(pointer))
#if BYPASS_CACHE
#define STORE(type, value, pointer) store_streaming(value, (global JOIN(type, WIDTH)*)(pointer))
#define FINISH_STORES finish_streaming()
#else
#define STORE(type, value, pointer) (*(global JOIN(type, WIDTH)*)(pointer) = (value))
#define FINISH_STORES
#endif

// Writes `length` items from the located one. Single items bring it to an aligned address, whole vectors follow,
// and single items finish. A buffer starts aligned for every vector type.
#define WRITE_RUN(length)                                \
    for (long j = 0; j < (length); ++j) {                \
        if (WIDTH > 1 && j == (-at0 & (WIDTH - 1))) {    \
            for (; j + WIDTH <= (length); j += WIDTH) {  \
                ONE_VECTOR(j)                            \
            }                                            \
            if (j == (length)) break;                    \
        }                                                \
        ONE_ITEM(j)                                      \
    }
