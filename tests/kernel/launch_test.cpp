#include "support/support.hpp"

#include <array>
#include <set>

namespace clave::test {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<int>;

Kernel kernel(std::string_view name) {
    static const Program program = dev().build(R"(
typedef float real;
typedef real row[2];
typedef struct { float3 position; int id; } Planet;
enum Mode { plain, doubled };
struct Hidden;
kernel void VectorAdd(global const float* a, global const float* b, global float* c, int n) {
    const int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}
kernel void scalars(global float* out, float f, uint u, signed char c, long l) {
    out[0] = f; out[1] = u; out[2] = c; out[3] = l;
}
kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }
kernel void pair(global int* a, global int* b) { a[get_global_id(0)] += 1; b[get_global_id(0)] += 10; }
kernel void named(global real* out, real scale, enum Mode mode, Planet body, global const Planet* bodies) {
    out[0] = scale * (mode == doubled ? 2 : 1) + body.position.z + bodies[1].id;
}
kernel void vectors(global float4* out, float4 add, global const float3* three, global const row* rows,
                    constant float (*table)[2]) {
    out[0] += add + (three ? three[0].z : 0) + rows[1][0] + table[0][1];
}
kernel void untyped(global void* bytes, global struct Hidden* hidden) { *(global int*)bytes = hidden ? 1 : 2; }
kernel void reverse(global int* a, local int* room) {
    room[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = room[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void count(global int* seen) { atomic_inc(seen); atomic_max(seen + 1, get_global_id(0) + 1000 * get_global_id(1)); }
kernel __attribute__((reqd_work_group_size(8, 1, 1))) void eights(global int* a) { a[0] = get_local_size(0); }
)");
    return program.kernel(name);
}

struct Planet {
    float3 position;
    int id;
};

TEST(Launch, ReadsSeeTheResultAtOnce) {
    const Array<float> a = iota<float>(dev(), 32);
    Array<float> c = zeros<float>(dev(), 32);
    kernel("VectorAdd")(a.size(), a, a * 2, c, a.size());
    EXPECT_EQ(c.at(31), 93);
}

TEST(Launch, NumbersPassWhenTheyKeepTheirValue) {
    const Kernel k = kernel("scalars");
    Array<float> out = zeros<float>(dev(), 4);
    k(1, out, 2, 7.0, -128L, true);
    EXPECT_EQ(out.to_vector(), (Floats{2, 7, -128, 1}));
    k(1, out, 0.1, 'a', 0, 0);
    EXPECT_EQ(out.at(0), 0.1F);
    EXPECT_TRUE(refuses([&] { k(1, out, 0, 2.5, 0, 0); }, {"scalars", "argument 3 'u'", "'uint'", "2.5"}));
    EXPECT_TRUE(refuses([&] { k(1, out, 0, -1, 0, 0); }, {"'u'", "-1"}));
    EXPECT_TRUE(refuses([&] { k(1, out, 0, 0, 128, 0); }, {"'c'", "128"}));
    EXPECT_TRUE(refuses([&] { k(1, out, 16777217, 0, 0, 0); }, {"'f'", "16777217"}));
    EXPECT_TRUE(refuses([&] { k(1, out, 1e300, 0, 0, 0); }, {"'f'", "1e+300"}));
    EXPECT_TRUE(refuses([&] { k(1, out, out, 0, 0, 0); }, {"'f'", "Array<float32>"}));
    EXPECT_EQ(out.at(0), 0.1F);
}

TEST(Launch, CountKindAndTypeAreChecked) {
    const Kernel add = kernel("VectorAdd");
    Array<float> a = zeros<float>(dev(), 4);
    Array<int> ints = zeros<int>(dev(), 4);
    add(4, a, ints.as<float>(), a, 4);
    EXPECT_TRUE(refuses([&] { add(4, a, ints, a, 4); },
                        {"VectorAdd: argument 2 'b' is 'global const float*' but got Array<int32>"}));
    EXPECT_TRUE(refuses([&] { add(4, a, a, a); }, {"4 arguments", "got 3", "'n' is missing"}));
    EXPECT_TRUE(refuses([&] { add(4, a, a, a, 4, 4); }, {"got 5"}));
    EXPECT_TRUE(refuses([&] { add(4, 12345L, a, a, 4); }, {"'a'", "int64 12345"}));
    EXPECT_TRUE(refuses([&] { add(4, a, local(4), a, 4); }, {"'b'", "local(4)"}));
    EXPECT_TRUE(refuses([&] { add(2, a.slice(0, 4, 2), a, a, 2); }, {"'a'", "not contiguous"}));
    EXPECT_TRUE(refuses([&] { add(4, a, a, std::as_const(a), 4); }, {"'c'", "const", "read_only"}));
    EXPECT_TRUE(refuses([&] { add(4, a, a, zeros<float>(dev(), 4), 4); },
                        {"'c'", "Expr<float32>", "an Array first"}));
    EXPECT_TRUE(refuses([&] { add(4, a, Array<float>(), a, 4); }, {"'b'", "default-constructed"}));
    const auto mapping = a.map_read();
    EXPECT_TRUE(refuses([&] { add(4, a, a, a, 4); }, {"'c'", "mapped for reading"}));
    add(4, a, a, read_only(std::as_const(a)), 0);
}

TEST(Launch, RefusesAnArrayOfAnotherDevice) {
    const Device other = other_device();
    if (!other) GTEST_SKIP() << "there is only one device";
    EXPECT_TRUE(refuses([&] { kernel("fill")(1, upload<int>(other, {0}), 1); }, {"'out'", other.info().id}));
}

TEST(Launch, TypedefsEnumsAndStructsAreResolved) {
    const Kernel k = kernel("named");
    Array<float> out = zeros<float>(dev(), 1);
    const Array<Planet> bodies = upload<Planet>(dev(), {{}, {{}, 100}});
    enum class Mode { plain, doubled };
    k(1, out, 3, Mode::doubled, Planet{{0, 0, 10}, 0}, bodies);
    EXPECT_EQ(out.item(), 116);
    EXPECT_EQ(k.parameters()[0].dtype, ScalarType::float32);

    struct Packed {
        float x, y, z;
        int id;
    };
    EXPECT_TRUE(refuses([&] { k(1, out, 3, 0, Packed{}, bodies); }, {"'body'", "32 bytes", "16 bytes"}));
    EXPECT_TRUE(refuses([&] { k(1, out, 3, 0, Planet{}, bodies.as<Packed>()); },
                        {"'bodies'", "32 bytes", "16 bytes"}));
    EXPECT_TRUE(
        refuses([&] { k(1, out.as<int>(), 3, 0, Planet{}, bodies); }, {"'global real*' (float32)", "int32"}));
}

TEST(Launch, VectorsAndArraysTakeTheirScalars) {
    const Kernel k = kernel("vectors");
    Array<float> out = zeros<float>(dev(), 4);
    const Array<float> four = iota<float>(dev(), 4);
    k(1, out, float4{1, 2, 3, 4}, nullptr, four, four);
    k(1, out.as<float4>(), float4{}, four.as<float3>(), four, four);
    EXPECT_EQ(out.to_vector(), (Floats{9, 10, 11, 12}));
    EXPECT_TRUE(refuses([&] { k(1, out.slice(0, 3), float4{}, nullptr, four, four); }, {"multiple of 4"}));
    EXPECT_TRUE(refuses([&] { k(1, out, int4{}, nullptr, four, four); }, {"'add'", "int32x4"}));
    EXPECT_TRUE(refuses(
        [&] {
            k.launch(1, {out, std::array{1, 2, 3, 4}, nullptr, four, four});
        },
        {"'add'", "clave::float4"}));
    EXPECT_TRUE(refuses([&] { k(1, out, 1.0F, nullptr, four, four); }, {"'add'", "clave::float4"}));
    EXPECT_TRUE(refuses([&] { k(1, out, float4{}, four, four, four); }, {"'three'", "vload3"}));

    const Array<float> large = iota<float>(dev(), dev().info().constant_memory);
    EXPECT_TRUE(refuses([&] { k(1, out, float4{}, nullptr, four, large); }, {"'table'", "constant memory"}));
    k(1, out, float4{}, nullptr, four, large.slice(0, 2));
    EXPECT_EQ(out.at(0), 12);

    kernel("untyped")(1, out, nullptr);
    EXPECT_EQ(out.as<int>().at(0), 2);
}

TEST(Launch, ViewsPassAtAnyOffset) {
    for (const int at : {0, 1, 31, 32, 128, 1025}) {
        Array<int> a = zeros<int>(dev(), 2000);
        kernel("fill")(5, a.slice(at, at + 5), 7);
        kernel("pair")(5, a.slice(at, at + 5), a.slice(at, at + 5));
        Ints expected(2000);
        std::fill_n(expected.begin() + at, 5, 18);
        ASSERT_EQ(a.to_vector(), expected) << "at " << at;
    }
    Array<int> a = zeros<int>(dev(), 8);
    EXPECT_TRUE(refuses([&] { kernel("pair")(2, a, a.slice(3, 5)); }, {"overlaps"}));
    EXPECT_TRUE(refuses([&] { kernel("pair")(2, a, read_only(a.slice(3, 5))); }, {"overlaps"}));
    EXPECT_TRUE(refuses([&] { kernel("pair")(2, read_only(a), a.slice(3, 5)); }, {"overlaps"}));
    kernel("pair")(2, a.slice(1, 3), a.slice(3, 5));
    EXPECT_EQ(a.to_vector(), (Ints{0, 1, 1, 10, 10, 0, 0, 0}));
}

TEST(Launch, ANewBufferMayHaveAnOldOnesHandle) {
    const Kernel fill = kernel("fill");
    for (int round = 0; round < 50; ++round) {
        Array<int> a = zeros<int>(dev(), 4096 + 1024 * (round % 3));
        fill(1, a.slice(1024 * (round % 3), 4096), 7);
        ASSERT_EQ(a.at(1024 * (round % 3)), 7);
        a = Array<int>();
        dev().trim_memory();
    }
}

TEST(Launch, LocalMemoryIsSizedAndLimited) {
    Array<int> a = iota<int>(dev(), 4);
    kernel("reverse")(Range{4}.local(2), a, local(2));
    EXPECT_EQ(a.to_vector(), (Ints{1, 0, 3, 2}));
    EXPECT_TRUE(refuses([&] { kernel("reverse")(4, a, local(dev().info().local_memory / 4 + 1)); },
                        {"'room'", "local memory"}));
    EXPECT_TRUE(refuses([&] { kernel("reverse")(4, a, a); }, {"'room'", "clave::local"}));
}

Ints items_run_and_last_id(const Range& range) {
    Array<int> seen = zeros<int>(dev(), 2);
    kernel("count")(range, seen);
    return seen.to_vector();
}

TEST(Launch, ExactlyTheRangeRuns) {
    for (const int n : {1, 60, 997, 1024}) EXPECT_EQ(items_run_and_last_id(n), (Ints{n, n - 1}));
    EXPECT_EQ(items_run_and_last_id(0), (Ints{0, 0}));
    EXPECT_EQ(items_run_and_last_id({12, 7}), (Ints{84, 6011}));
    EXPECT_EQ(items_run_and_last_id(Range{2, 3, 5}.offset(100, 10, 0)), (Ints{30, 12101}));
    EXPECT_EQ(items_run_and_last_id(padded(60).local(16)), (Ints{64, 63}));
    EXPECT_EQ(items_run_and_last_id(padded({5, 3}).local({4, 2})), (Ints{32, 3007}));
    EXPECT_EQ(items_run_and_last_id(Range(std::vector<std::uint64_t>{4, 2}).local(2, 2)), (Ints{8, 1003}));
    EXPECT_EQ(items_run_and_last_id(padded(997)), (Ints{1024, 1023}));
}

TEST(Launch, BadRangesAreRefused) {
    Array<int> a = zeros<int>(dev(), 1);
    EXPECT_TRUE(refuses([] { items_run_and_last_id(Range{60}.local(16)); }, {"16", "60", "padded(60)"}));
    EXPECT_TRUE(refuses([] { items_run_and_last_id(Range{1 << 20}.local(1 << 20)); }, {"1048576", "allows"}));
    EXPECT_TRUE(refuses([] { items_run_and_last_id(-1); }, {"-1"}));
    EXPECT_TRUE(refuses([] { items_run_and_last_id(Range{4, 4}.local(2)); }, {"local size 2", "4 x 4"}));
    EXPECT_TRUE(refuses([] { items_run_and_last_id(Range{4}.local(0)); }, {"cannot be 0"}));
    EXPECT_TRUE(
        refuses([&] { kernel("eights")(Range{16}.local(4), a); }, {"reqd_work_group_size", "8 x 1 x 1"}));
    kernel("eights")(64, a);
    EXPECT_EQ(a.item(), 8);
}

TEST(Launch, TypedefsOfArraysEnumsAndHalvesAreSeenThrough) {
    const Kernel k = dev()
                         .build(R"(
typedef float line[2];
typedef line square[2];
typedef enum { first, second } Choice;
typedef half stored;
kernel void k(global square* m, global const Choice* choices, global const stored* halves) {
    m[0][1][1] = choices[0] + vload_half(0, halves);
})")
                         .kernel("k");
    Array<float> m = zeros<float>(dev(), 4);
    const Array<std::uint16_t> two = upload<std::uint16_t>(dev(), {0x4000});
    k(1, m, upload<int>(dev(), {1}), two);
    EXPECT_EQ(m.at(3), 3);
    EXPECT_TRUE(k.parameters()[2].is_half);
    EXPECT_TRUE(refuses([&] { k(1, m.as<int>(), nullptr, two); }, {"'m'", "int32"}));
    EXPECT_TRUE(refuses([&] { k(1, m, m.clone(), two); }, {"'choices'", "float32"}));
    if (!dev().info().has_extension("cl_khr_fp16")) return;
    const Program halves =
        dev().build("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(half h) {}");
    EXPECT_TRUE(refuses([&] { halves.kernel("k")(1, 1e6); }, {"'h'", "keep its value"}));
}

TEST(Launch, FortyParametersKeepTheirPlaces) {
    constexpr std::array types{"char", "float", "ulong", "global const int*", "short"};
    std::string parameters;
    std::string body;
    std::vector<Arg> args;
    for (int i = 0; i < 40; ++i) {
        const std::string name = "p" + std::to_string(i);
        parameters += std::string(types[i % 5]) + " " + name + ", ";
        body += "*out++ = " + std::string(i % 5 == 3 ? "*" : "") + name + ";";
        args.push_back(i % 5 == 3 ? Arg(upload<int>(dev(), {i})) : Arg(i));
    }
    Array<int> out = zeros<int>(dev(), 40);
    args.emplace_back(out);
    const Kernel k =
        dev().build("kernel void k(" + parameters + "global int* out) {" + body + "}").kernel("k");
    k.launch(1, args);
    EXPECT_EQ(out.to_vector(), iota<int>(dev(), 40).to_vector());
    args[35] = 128;
    EXPECT_TRUE(refuses([&] { k.launch(1, args); }, {"argument 36 'p35'"}));
}

TEST(Launch, KeepsItsArraysAndItsProgramAlive) {
    constexpr int count = 1 << 20;
    Array<float> c = zeros<float>(dev(), count);
    {
        const Array<float> a = full(dev(), count, 2.0F);
        dev()
            .build(
                "kernel void k(global const float* a, global float* c) { c[get_global_id(0)] = "
                "a[get_global_id(0)]; }")
            .kernel("k")(count, a, c);
    }
    const Array<float> reuses_the_buffer = zeros<float>(dev(), count);
    dev().trim_memory();
    EXPECT_EQ(c.to_vector(), Floats(count, 2));
}

TEST(Launch, DefaultGroupsComeFromAFewSizes) {
    const Kernel k =
        dev().build("kernel void k(global int* size) { *size = get_local_size(0); }").kernel("k");
    Array<int> size = zeros<int>(dev(), 1);
    std::set<int> sizes;
    for (int n = 1; n < 3000; n += 7) {
        EXPECT_GT(k.time(padded(n), {size}), 0);
        sizes.insert(size.item());
    }
    EXPECT_LE(sizes.size(), 9U);
    EXPECT_GE(*sizes.rbegin(), 64);
}

TEST(Launch, ThreadsShareOneKernel) {
    const Kernel fill = kernel("fill");
    on_threads(8, [&fill](int t) {
        Array<int> own = Array<int>::uninitialized(dev(), 64);
        for (int round = 0; round < 500; ++round) {
            fill(64, own, 1000 * t + round);
            ASSERT_EQ(own.at(63), 1000 * t + round);
        }
    });
}

}  // namespace
}  // namespace clave::test
