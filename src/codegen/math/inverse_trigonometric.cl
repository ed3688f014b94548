// asin, acos, atan and atan2. Each finds a small angle with an odd polynomial, and reflects it into place.

// quarters * pi / 2 - angle
ALWAYS_INLINE TYPE NAME(reflect)(SCALAR quarters, TYPE angle) {
    return quarters * HALF_PI - (angle - quarters * HALF_PI_REST);
}

// asin(size) up to 1/2. Above that the series converges slowly, so this is acos(size), by the half angle.
ALWAYS_INLINE TYPE NAME(asin_or_acos)(TYPE size) {
#if BITS == 32
    const SCALAR terms[] = {0x1.596d26p-5f, 0x1.8c284p-6f, 0x1.747e4ap-5f, 0x1.3301e4p-4f, 0x1.5555c8p-3f};
#else
    const SCALAR terms[] = {0x1.056cbf1ab63f2p-5, -0x1.09d10e6767f45p-6, 0x1.3ff33b3a7ee43p-6,
                            0x1.abd19cfd250cep-8, 0x1.8ec2b4686a2bap-7,  0x1.c6fdcdb73aa54p-7,
                            0x1.1c6be0f97352dp-6, 0x1.6e89f44d05a9fp-6,  0x1.f1c72c385c8a7p-6,
                            0x1.6db6db427c974p-5, 0x1.333333336e7c9p-4,  0x1.555555555539p-3};
#endif
    const TYPE square = size > 0.5f ? (1 - size) * 0.5f : size * size;
    const TYPE sine = size > 0.5f ? sqrt(square) : size;
    const TYPE angle = fma(POLYNOMIAL(square, terms), square * sine, sine);
    return size > 0.5f ? 2 * angle : angle;
}

ALWAYS_INLINE TYPE NAME(asin)(TYPE x) {
    const TYPE angle = NAME(asin_or_acos)(fabs(x));
    return NAME(flip_sign)(fabs(x) > 0.5f ? NAME(reflect)(1, angle) : angle, NAME(sign_bit)(x));
}

ALWAYS_INLINE TYPE NAME(acos)(TYPE x) {
    const TYPE angle = NAME(asin_or_acos)(fabs(x));
    const TYPE middle = NAME(reflect)(1, NAME(flip_sign)(angle, NAME(sign_bit)(x)));
    return x > 0.5f ? angle : (x < -0.5f ? NAME(reflect)(2, angle) : middle);
}

ALWAYS_INLINE TYPE NAME(atan2)(TYPE y, TYPE x) {
#if BITS == 32
    const SCALAR terms[] = {-0x1.d6300ep-10f, 0x1.65a66cp-7f,  -0x1.fed16ep-6f,
                            0x1.dac9eap-5f,   -0x1.583492p-4f, 0x1.c099fep-4f,
                            -0x1.2421b6p-3f,  0x1.9991fep-3f,  -0x1.55553ep-2f};
#else
    const SCALAR terms[] = {
        0x1.bbc2d2d840863p-17, -0x1.3f1ae88d83d83p-13, 0x1.b3da4da5dafbp-11, -0x1.7a21e905e63f7p-9,
        0x1.d7a161faac0ccp-8,  -0x1.c77e6843b1593p-7,  0x1.68332f2e8de15p-6, -0x1.e9f1e401cc76cp-6,
        0x1.2c2ba9396d4edp-5,  -0x1.59a298eb43534p-5,  0x1.82da466fcd33ep-5, -0x1.ae5e44f9371e6p-5,
        0x1.e1bb9b4e6d929p-5,  -0x1.110e502159888p-4,  0x1.3b1366769b97bp-4, -0x1.745d11ab026afp-4,
        0x1.c71c717f9593cp-4,  -0x1.249249237e28ep-3,  0x1.9999999995549p-3, -0x1.5555555555526p-2};
#endif
    const TYPE rise = fabs(y);
    const TYPE run = fabs(x);
    const TYPE ratio = (rise > run ? run : rise) / (rise > run ? rise : run);
    const TYPE square = ratio * ratio;
    // The angle to the nearest axis. Two zeros and two infinities have one, but no ratio.
    const TYPE if_equal = rise == 0 ? (TYPE)0 : HALF_PI / 2;
    const TYPE angle = rise == run ? if_equal : fma(POLYNOMIAL(square, terms), square * ratio, ratio);
    const TYPE steep = NAME(reflect)(1, NAME(flip_sign)(angle, NAME(sign_bit)(x)));
    const TYPE shallow = NAME(sign_bit)(x) != 0 ? NAME(reflect)(2, angle) : angle;
    return NAME(flip_sign)(rise > run ? steep : shallow, NAME(sign_bit)(y));
}

ALWAYS_INLINE TYPE NAME(atan)(TYPE x) { return NAME(atan2)(x, 1); }
