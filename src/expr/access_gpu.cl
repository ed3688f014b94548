// How the GPU shape of a generated kernel reaches memory. The host sees to it that vectors are aligned.

#define LOAD(type, pointer) (*(global const JOIN(type, WIDTH)*)(pointer))
#define BEFORE_GATHER(first, stride) ((void)0)
#define STORE(value, pointer) (*(pointer) = (value))
