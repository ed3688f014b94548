// Structs without CLAVE_STRUCT, whose members are found by initialising one.

#include "support/support.hpp"

#include <array>
#include <bit>

namespace clave::test {
namespace {

/// As glm's vectors do, this hides its members behind constructors.
struct HiddenPair {
    HiddenPair() = default;
    explicit HiddenPair(float both) : a(both), b(both) {}
    float a, b;
};

/// Launches with a `T` by value or in an array, for a device's struct of a float, an int, two floats and
/// padding.
template <class T>
std::function<void()> passing_plain(bool by_value) {
    static const Program program = dev().build(R"(
#define BOTH(type) type a; type b;
typedef struct { float f; int i; struct { BOTH(float) } pair; int padding; } S;
kernel void value(S s) {}
kernel void pointer(global const S* s) {})");
    if (by_value) return [] { program.kernel("value")(1, T{}); };
    return [] { program.kernel("pointer")(1, Array<T>::uninitialized(dev(), 1)); };
}

TEST(PlainStruct, AnotherLayoutIsRefused) {
    struct Swapped {
        int i;
        float f, rest[3];
    };
    struct Inner {
        float f;
        int i;
        struct {
            float a;
            std::array<std::int16_t, 2> b;
        } pair;
        int padding;
    };
    struct AroundAClass {
        float f, i;
        HiddenPair pair;
        int padding;
    };
    for (const bool by_value : {false, true}) {
        EXPECT_TRUE(refuses(passing_plain<Swapped>(by_value), {"'s'", "byte 0", "int32", "float32 'f'"}));
        EXPECT_TRUE(refuses(passing_plain<Inner>(by_value), {"byte 12", "int16", "'pair.b'"}));
        EXPECT_TRUE(refuses(passing_plain<AroundAClass>(by_value), {"byte 4", "int32 'i'"}));
    }
}

TEST(PlainStruct, TheSameLayoutPassesHoweverItIsSpelled) {
    enum class Mode { one };
    using FloatPair [[gnu::vector_size(8), gnu::aligned(4)]] = float;
    struct Flat {
        float f = 1;
        unsigned i = 2;
        float rest[3] = {};
    };
    struct WithAClass {
        const float f;
        Mode i;
        HiddenPair pair;
        char padding[4];
    };
    struct WithAVector {
        float f;
        int i;
        FloatPair pair;
        int padding;
    };
    struct WithBitFields {
        float f;
        unsigned low : 3, high : 29;
        float rest[3];
    };
    union Bytes {
        std::byte bytes[20];
    };
    for (const bool by_value : {false, true}) {
        EXPECT_NO_THROW(passing_plain<Flat>(by_value)());
        EXPECT_NO_THROW(passing_plain<WithAClass>(by_value)());
        EXPECT_NO_THROW(passing_plain<WithAVector>(by_value)());
        EXPECT_NO_THROW(passing_plain<WithBitFields>(by_value)());
        EXPECT_NO_THROW(passing_plain<Bytes>(by_value)());
    }
    EXPECT_FALSE(dtype_of<Flat>().has_fields());
}

TEST(PlainStruct, OnlyPaddingAndRawBytesGoUnchecked) {
    struct TwoInts {
        int a, b;
    };
    union Packed {
        TwoInts ints;
    };
    struct Raw {
        unsigned char bytes[8];
    };
    const Program program = dev().build(R"(
typedef struct { float padding_ratio; int i; } Real;
typedef struct { float _Pad0[1]; int i; } Padded;
kernel void real(Real s) {}
kernel void padded(Padded s) {})");
    EXPECT_TRUE(refuses([&] { program.kernel("real")(1, TwoInts{}); }, {"'padding_ratio'", "in a union"}));
    EXPECT_NO_THROW(program.kernel("real")(1, Packed{}));
    EXPECT_NO_THROW(program.kernel("real")(1, Raw{}));
    EXPECT_NO_THROW(program.kernel("padded")(1, TwoInts{}));
}

TEST(PlainStruct, AFileOfAnotherLayoutIsRefused) {
    struct IntFirst {
        int i;
        float f;
    };
    struct FloatFirst {
        float f;
        int i;
    };
    const TempFolder folder;
    const Field fields[] = {{"f", ScalarType::float32, 0}, {"i", ScalarType::int32, 4}};
    const std::string path = folder.path("items.npy");
    save(path, AnyView(upload<FloatFirst>(dev(), {{1.5, 2}})).as(DType::structure(8, "", fields)));
    EXPECT_EQ(Array<FloatFirst>(load(dev(), path)).item().i, 2);
    EXPECT_TRUE(refuses([&] { Array<IntFirst>(load(dev(), path)); }, {"byte 0", "float32 'f'"}));
    EXPECT_EQ(Array<FloatFirst>(load(dev(), path)).as<IntFirst>().item().i, std::bit_cast<int>(1.5F));
}

}  // namespace
}  // namespace clave::test
