#define STEP 7
#include "1-types.h"

kernel void sample(global int* to, global const int* from, global Mote* motes, float4 by, int count,
                   local int* room, global float* none, read_only image2d_t picture, sampler_t how,
                   global void* raw) {
    const int i = get_global_id(0) - 1;
    room[i] = i + count;
    barrier(CLK_LOCAL_MEM_FENCE);
    to[i] = STEP;
    to[i + 2] = from[i] + room[1 - i] + !none;
    motes[i].position += by.xyz + read_imagef(picture, how, (int2)(5, 0)).x;
    ((global uchar*)raw)[i] += motes[i].charge;
}
