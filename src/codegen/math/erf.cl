// erf: an odd polynomial up to 1, and from there 1 - e^P(|x| - 1), since the logarithm of 1 - erf is smooth.

ALWAYS_INLINE TYPE NAME(erf)(TYPE x) {
#if BITS == 32
    const SCALAR inner_terms[] = {0x1.4ae4d2p-14f, -0x1.a485ecp-11f, 0x1.5419f6p-8f, -0x1.b7fbb4p-6f,
                                  0x1.ce2d2p-4f,   -0x1.81273ep-2f,  0x1.06eba8p-3f};
    const SCALAR outer_terms[] = {-0x1.46116cp-16f, 0x1.219644p-12f, -0x1.03c2e8p-9f, 0x1.48221p-7f,
                                  -0x1.545838p-5f,  -0x1.afac4cp-1f, -0x1.51c9acp+1f, -0x1.d97fcp+0f};
#else
    const SCALAR inner_terms[] = {-0x1.acdffb6fc91bap-31, 0x1.d784917c32fbfp-27,  -0x1.5c16e253e8affp-23,
                                  0x1.b9827ae38e44ap-20,  -0x1.f4ca9491089afp-17, 0x1.f9a2bf733761bp-14,
                                  -0x1.c02db072e9b1p-11,  0x1.565bccfa9a297p-8,   -0x1.b82ce31206285p-6,
                                  0x1.ce2f21a041017p-4,   -0x1.812746b0379c2p-2,  0x1.06eba8214db68p-3};
    const SCALAR outer_terms[] = {-0x1.94830ea1c7a36p-40, 0x1.64040e204f177p-35,  -0x1.14003ccbdb3b5p-31,
                                  0x1.dcf7f381bce6ap-29,  -0x1.b25173f37c979p-27, -0x1.09a177aa9342cp-29,
                                  0x1.627fb04dd5a6fp-22,  -0x1.37fbac1c42b98p-19, 0x1.4bd68343f301p-17,
                                  -0x1.cb5ee9418e67fp-16, 0x1.bb05488537c53p-16,  0x1.f197047288b55p-13,
                                  -0x1.033ee323d0444p-9,  0x1.48c9cdcf799ep-7,    -0x1.5477f07005b9bp-5,
                                  -0x1.afabc11a52aa7p-1,  -0x1.51c9b0006be6ap+1,  -0x1.d97fbf27aa2a8p+0};
#endif
    const TYPE size = NAME(at_most)(fabs(x), NUMBER(4, 6));  // where the result has rounded to 1
    const TYPE inner = fma(POLYNOMIAL(size * size, inner_terms), size, size);
    const TYPE outer = 1 - NAME(exp_by_series)(POLYNOMIAL(size - 1, outer_terms));
    return NAME(flip_sign)(size < 1 ? inner : outer, NAME(sign_bit)(x));
}
