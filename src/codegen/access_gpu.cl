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
