// The most multiply-adds that a device can do: twelve chains in each work-item, none of which waits for another
// or for memory. Each chain closes in on 2, since x / 2 + 1 has that fixed point.

#pragma OPENCL FP_CONTRACT ON

#define EACH_CHAIN(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)
#define START(n) REAL x##n = (REAL)((float)get_global_id(0) + n);
#define STEP(n) x##n = x##n * factor + term;
#define ADD(n) +x##n

kernel void arithmetic(global REAL* sums, float factor, float term, int rounds) {
    EACH_CHAIN(START)
    for (int round = 0; round < rounds; round += 8) {
        EACH_CHAIN(STEP) EACH_CHAIN(STEP) EACH_CHAIN(STEP) EACH_CHAIN(STEP)
        EACH_CHAIN(STEP) EACH_CHAIN(STEP) EACH_CHAIN(STEP) EACH_CHAIN(STEP)
    }
    sums[get_global_id(0)] = EACH_CHAIN(ADD);
}
