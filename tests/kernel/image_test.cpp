#include "support/support.hpp"

namespace clave::test {
namespace {

using Floats = std::vector<float>;

Kernel image_kernel(std::string_view name) {
    static const Program program = dev().build(R"(
typedef sampler_t lookup;
typedef image1d_t line;
kernel void renamed(line in, lookup how, global float* out) { *out = read_imagef(in, how, 0).x; }
kernel void renamed_sampler(image1d_t in, lookup how, global float* out) { *out = read_imagef(in, how, 0).x; }
kernel void sample1(read_only image1d_t in, sampler_t how, global const float* at, global float* out) {
    out[get_global_id(0)] = read_imagef(in, how, at[get_global_id(0)]).x;
}
kernel void mirror(read_only image2d_t in, sampler_t how, write_only image2d_t out) {
    const int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(get_image_width(in) - 1 - x, y), read_imagef(in, how, (int2)(x, y)));
}
kernel void voxel(read_only image3d_t in, sampler_t how, int4 at, global int4* out) {
    #ifdef NEVER
    *out = as_int4(read_imagef(in, how, at));
#else
    *out = read_imagei(in, how, at);
#endif
}
kernel void layers(read_only image2d_array_t in) {}
)");
    return program.kernel(name);
}

TEST(Image, SamplersFilterAndAddress) {
    const Image line(1, upload<float>(dev(), {10, 20, 40, 80}));
    const auto sample = [&](Sampler sampler, std::initializer_list<float> at) {
        Array<float> out = zeros<float>(dev(), at.size());
        image_kernel("sample1")(at.size(), line, sampler, upload(dev(), at), out);
        return out.to_vector();
    };
    EXPECT_EQ(sample({}, {-3, 1.5, 9}), (Floats{10, 20, 80}));
    EXPECT_EQ(sample({.filter = Filter::linear}, {1, 2.75}), (Floats{15, 50}));
    EXPECT_EQ(sample({.addressing = Addressing::clamp}, {-3, 0.5}), (Floats{0, 10}));
    EXPECT_EQ(sample({.addressing = Addressing::repeat, .normalized = true}, {1.375}), Floats{20});
    EXPECT_EQ(sample({.addressing = Addressing::mirrored_repeat, .normalized = true}, {1.375}), Floats{40});
    EXPECT_TRUE(refuses([&] { sample({.addressing = Addressing::repeat}, {0}); }, {"'how'", "normalized"}));
}

template <class T>
void check_mirror(int channels, Pixels meaning) {
    constexpr int height = 3;
    constexpr int width = 5;
    const Shape shape{height, width, channels};
    const std::vector<T> pixels = random_values<T>(shape.size(), channels);
    const Image out(2, zeros<T>(dev(), shape), meaning);
    image_kernel("mirror")({width, height}, Image(2, upload(dev(), pixels, shape), meaning), Sampler{}, out);
    const Array<T> result = out.to_array<T>();
    ASSERT_EQ(result.shape(), shape);
    const std::vector<T> got = result.to_vector();
    for (std::size_t i = 0; i < got.size(); ++i) {
        const std::size_t x = i / channels % width;
        ASSERT_EQ(got[i], pixels[i + (width - 1 - 2 * x) * channels]) << channels << " channels, at " << i;
    }
}

TEST(Image, EveryChannelCountIsReadAndWritten) {
    for (const int channels : {1, 2, 3, 4}) {
        check_mirror<float>(channels, Pixels::exact);
        check_mirror<std::uint8_t>(channels, Pixels::normalized);
    }
}

TEST(Image, ThreeDimensionsAndVectorPixels) {
    Array<int4> out = zeros<int4>(dev(), 1);
    const Array<int> numbers = iota<int>(dev(), {2, 3, 4, 4});
    const Image volume(3, numbers.as<int3>().reshape({2, 3, 4}));
    image_kernel("voxel")(1, volume, Sampler{}, int4{3, 1, 1, 0}, out);
    EXPECT_EQ(out.item(), (int4{76, 77, 78, 1}));
    EXPECT_EQ(volume.to_array<int3>().at(23), (int3{92, 93, 94}));
    volume.assign(full(dev(), {}, int3{7, 8, 9}));
    image_kernel("voxel")(1, volume, Sampler{}, int4{}, out);
    EXPECT_EQ(out.item(), (int4{7, 8, 9, 1}));
}

TEST(Image, TypedefsWorkOrAreRefused) {
    Array<float> out = zeros<float>(dev(), 1);
    const auto launch = [&](std::string_view name) {
        image_kernel(name)(1, Image(1, upload<float>(dev(), {3})), Sampler{}, out);
    };
    if (dev().info().platform == "Portable Computing Language") {
        EXPECT_TRUE(refuses([&] { launch("renamed"); }, {"'in'", "typedef", "image1d_t"}));
        EXPECT_TRUE(refuses([&] { launch("renamed_sampler"); }, {"'how'", "typedef", "sampler_t"}));
    } else {
        launch("renamed");
        EXPECT_EQ(out.item(), 3);
    }
}

TEST(Image, UsesAreFollowedThroughFunctionsMacrosAndHeaders) {
    const TempFolder folder;
    folder.write("pixels.h", R"(#pragma once
#define READ(suffix, image, how) read_image##suffix(image, how, (int2)0).x
constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR, sharp = CLK_FILTER_NEAREST;
float real(image2d_t from, sampler_t how) { return READ(f, from, how); }
#ifdef NEVER
int whole(sampler_t how, image2d_t from) { return READ(f, from, how); }
#else
int whole(sampler_t how, image2d_t from) { return READ(i, from, how); }
#endif
)");
    const Program program = dev().build_file(folder.write("k.cl", R"(#include "pixels.h"
float deeper(image2d_t from) { return real(from, smooth); }
#define KERNEL(name) kernel void name(image2d_t a, image2d_t b, sampler_t how, global int* out)
KERNEL(both) { *out = deeper(a) + whole(how, b); }
KERNEL(blends) { *out = whole(smooth, b); }
KERNEL(blends_locally) { const sampler_t sharp = CLK_FILTER_LINEAR; *out = READ(i, b, sharp); }
KERNEL(mixes) { if (get_global_id(0) > 0) return; *out = real(b, how) + whole(how, b); }
__attribute__((overloadable)) int get(image2d_t from, float as) { return real(from, sharp); }
__attribute__((overloadable)) int get(image2d_t from, int as) { return whole(sharp, from); }
KERNEL(overloads) { *out = get(a, 0.0f) + get(b, 0); }
int either(image2d_t from, sampler_t how, int is_real) { if (is_real) return real(from, how); return whole(how, from); }
KERNEL(switches) { if (*out < 0) *out = either(b, smooth, 1); else *out = either(b, sharp, 0); }
KERNEL(guards) { if (*out > 0) *out = whole(smooth, b); }
KERNEL(constants) {
    if (0) *out = whole(how, a); else *out = real(a, how);
    if (1) { *out += whole(how, b); } else { *out += real(b, how); }
}
KERNEL(chooses) { *out = *out < 0 ? real(b, how) : whole(how, b); }
)"));
    const Image floats(2, full<float>(dev(), {1, 1}, 2));
    const Image integers(2, full<int>(dev(), {1, 1}, 40));
    const Image unsigned_integers(2, full<unsigned>(dev(), {1, 1}, 40));
    Array<int> out = zeros<int>(dev(), 1);
    const auto launch = [&](const char* name, const Image& a, const Image& b,
                            Filter filter = Filter::nearest) {
        return [&, name, filter] { program.kernel(name)(1, a, b, Sampler{.filter = filter}, out); };
    };
    launch("both", floats, integers)();
    EXPECT_EQ(out.item(), 42);
    launch("chooses", floats, integers)();
    EXPECT_EQ(out.item(), 40);
    for (const auto& [name, sum] : {std::pair{"overloads", 42}, {"switches", 40}, {"constants", 42}}) {
        launch(name, floats, integers)();
        EXPECT_EQ(out.item(), sum) << name;
    }
    EXPECT_TRUE(refuses(launch("constants", integers, integers), {"'a'", "read_imagef"}));
    EXPECT_TRUE(refuses(launch("constants", floats, floats), {"'b'", "read_imagei"}));
    EXPECT_TRUE(refuses(launch("guards", floats, integers), {"'b'", "CLK_FILTER_LINEAR"}));
    EXPECT_TRUE(refuses(launch("both", integers, integers), {"'a'", "read_imagef"}));
    EXPECT_TRUE(refuses(launch("both", floats, floats), {"'b'", "read_imagei"}));
    EXPECT_TRUE(refuses(launch("chooses", floats, unsigned_integers), {"'b'", "read_imagef", "read_imagei"}));
    EXPECT_TRUE(refuses(launch("mixes", floats, integers), {"'b'", "several types"}));
    EXPECT_TRUE(
        refuses(launch("both", floats, integers, Filter::linear), {"'b'", "'how', a linear sampler"}));
    EXPECT_TRUE(refuses(launch("blends", floats, integers), {"'b'", "CLK_FILTER_LINEAR"}));
    EXPECT_TRUE(refuses(launch("blends_locally", floats, integers), {"'b'", "CLK_FILTER_LINEAR"}));
}

TEST(Image, AnyPixelsDoForASize) {
    const Program program = dev().build(R"(kernel void k(image1d_t a, image1d_t b, global float* out) {
    *out = read_imagef(a, 0).x * get_image_width(b);
})");
    Array<float> out = zeros<float>(dev(), 1);
    program.kernel("k")(1, Image(1, upload<float>(dev(), {2})), Image(1, zeros<int>(dev(), 3)), out);
    EXPECT_EQ(out.item(), 6);
}

TEST(Image, MistakesAreNamed) {
    const Kernel mirror = image_kernel("mirror");
    const Array<float> pixels = zeros<float>(dev(), {2, 2});
    const Image image(2, pixels);
    const auto passing = [&](const Arg& in, const Arg& how) {
        return [=] { mirror.launch({2, 2}, {in, how, image}); };
    };
    EXPECT_TRUE(
        refuses(passing(Image(1, pixels), Sampler{}), {"mirror: argument 1 'in'", "image2d_t", "1D Image"}));
    EXPECT_TRUE(refuses(passing(pixels, Sampler{}), {"'in'", "Array<float32>", "clave::Image(2"}));
    EXPECT_TRUE(refuses(passing(Image(), Sampler{}), {"'in'", "default-constructed"}));
    EXPECT_TRUE(refuses(passing(Image(2, pixels), 0), {"'how'", "clave::Sampler"}));
    EXPECT_TRUE(refuses(passing(Image(2, pixels.as<int>()), Sampler{}), {"'in'", "int32", "read_imagef"}));
    EXPECT_EQ(image_kernel("voxel").parameters()[0].dtype, ScalarType::int32);
    EXPECT_TRUE(refuses(passing(image, Sampler{}), {"'out'", "also passed as 'in'"}));
    EXPECT_TRUE(refuses([&] { image_kernel("layers")(1, image); }, {"image2d_array_t", "image3d_t"}));
    EXPECT_TRUE(refuses([&] { image_kernel("sample1")(1, Image(1, pixels), Sampler{}, image, nullptr); },
                        {"'at'", "2D Image"}));

    EXPECT_TRUE(refuses([&] { Image(3, pixels); }, {"(2, 2)", "depth, height, width"}));
    EXPECT_TRUE(refuses([] { Image(1, zeros<float>(dev(), {2, 5})); }, {"1 to 4 channels"}));
    EXPECT_TRUE(refuses([] { Image(1, zeros<float>(dev(), 0)); }, {"empty"}));
    EXPECT_TRUE(refuses([] { Image(1, zeros<double>(dev(), 2)); }, {"float64"}));
    EXPECT_TRUE(refuses([] { Image(2, zeros<float>(dev(), {1, 1 << 30})); }, {"width 1073741824"}));
    EXPECT_TRUE(refuses([&] { Image(2, pixels, Pixels::normalized); }, {"normalized", "float32"}));
}

}  // namespace
}  // namespace clave::test
