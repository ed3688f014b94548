#include "support/support.hpp"

#include <filesystem>

#include <array>

namespace other {
struct Point {
    float x, y;
};
}  // namespace other
CLAVE_STRUCT(other::Point, x, y);

namespace clave::test {
namespace {

enum class Kind : std::int16_t { rock, star };

struct Body {
    bool alive;
    float3 position;
    Kind kind;
    other::Point trail[2];
    std::array<int, 3> tags;
    float matrix[2][3];
    std::uint64_t id;
};
CLAVE_STRUCT(Body, alive, position, kind, trail, tags, matrix, id);

#pragma pack(push, 1)
struct Packed {
    char flag;
    float value;
};
#pragma pack(pop)
CLAVE_STRUCT(Packed, flag, value);

struct alignas(32) Gapped {
    char first;
    alignas(8) char second;
};
CLAVE_STRUCT(Gapped, second, first);

struct Pair {
    float mass;
    float charge;
};
CLAVE_STRUCT(Pair, mass, charge);

TEST(Struct, TheDefinitionHasTheHostsLayout) {
    const BuildOptions options{.structs = {dtype_of<Body>(), dtype_of<Packed>(), dtype_of<other::Point>()}};
    const Kernel k = dev()
                         .build(opencl_definition<Gapped>() + R"(
kernel void k(global Body* bodies, Body one, constant Packed* packed, Gapped gapped) {
    global Body* b = bodies + 1;
    b->alive = one.kind;
    b->position.z = one.trail[1].y + packed[1].value;
    b->matrix[1][2] = one.tags[2] + gapped.second;
    b->id = one.id + 1;
})",
                                options)
                         .kernel("k");
    Array<Body> bodies = zeros<Body>(dev(), 2);
    k(1, bodies, Body{false, {}, Kind::star, {{}, {0, 2}}, {0, 0, 30}, {}, 1ULL << 60},
      upload<Packed>(dev(), {{}, {1, 0.5F}}), Gapped{1, 4});
    const Body result = bodies.at(1);
    EXPECT_TRUE(result.alive);
    EXPECT_EQ(result.position.z, 2.5);
    EXPECT_EQ(result.matrix[1][2], 34);
    EXPECT_EQ(result.id, (1ULL << 60) + 1);

    const auto listed = [](DType dtype) {
        std::string text;
        for (const Field& field : flat_fields(dtype))
            text += field.name + "@" + std::to_string(field.offset) + " ";
        return text;
    };
    EXPECT_EQ(listed(k.described_type(0)), listed(dtype_of<Body>()));
    EXPECT_EQ(listed(k.described_type(3)), "first@0 second@8 ");
    EXPECT_TRUE(refuses<BuildError>([&] { dev().build("\noops;", options); }, {"<source>:2:1"}));
}

/// Passes a `Pair` by value and by pointer to a kernel with this `S`.
std::function<void()> launch_with(const std::string& definition) {
    const Kernel k = dev().build(definition + "\nkernel void k(global S* p, S v) { *p = v; }").kernel("k");
    return [k] {
        Array<Pair> pairs = zeros<Pair>(dev(), 1);
        k(1, pairs, Pair{1, 2});
        EXPECT_EQ(pairs.item().charge, 2);
    };
}

TEST(Struct, FieldsOfEqualSizeButOtherLayoutAreRefused) {
    EXPECT_TRUE(
        refuses(launch_with("typedef struct { float charge, mass; } S;"),
                {"k: argument 1 'p'", "struct Pair of 8 bytes", "'charge' is at byte 4", "at byte 0"}));
    EXPECT_TRUE(refuses(launch_with("struct T { float mass; int charge; }; typedef struct T S;"),
                        {"byte 4", "float32 'charge'", "int32 'charge'"}));
    launch_with("typedef struct { float2 /* } */ both; } S;")();
}

TEST(Struct, FieldsAreFoundThroughThePreprocessor) {
    const std::string macro = "#define FIELDS(a, b) float a; float b;\n";
    launch_with(macro + "typedef struct { FIELDS(mass, charge) } S;")();
    EXPECT_TRUE(refuses(launch_with(macro + "typedef struct { FIELDS(charge, mass) } S;"),
                        {"'charge' is at byte 4"}));
    launch_with(macro + "typedef struct { FIELDS(a, b) } S;")();
    EXPECT_TRUE(refuses(launch_with("typedef union { float2 a; long b; } S;"), {"cannot be found"}));
    EXPECT_TRUE(
        refuses(launch_with("typedef struct {\n#if 0\nfloat old;\n#endif\nint a, b; } S;"), {"int32 'a'"}));
    launch_with(
        "typedef struct {\n#ifdef MANY\nfloat mass[4];\n#else\nfloat mass;\n#endif\nfloat charge; } S;")();
    EXPECT_TRUE(
        refuses(launch_with("typedef int grid[2][1]; typedef struct { grid g; } S;"), {"int32 'g[0][0]'"}));
}

TEST(Struct, HeadersAreTakenAsTheyWereAtTheBuild) {
    struct Right {
        float f;
        int i;
    };
    struct Swapped {
        int i;
        float f;
    };
    for (const bool is_gone : {false, true}) {
        const TempFolder folder;
        folder.write("s.h", "#pragma once\n#if 1\n#include \"inner.h\"\n#endif");
        folder.write("inner.h", "typedef struct { float f; int i; } S;");
        const Kernel k =
            dev().build_file(folder.write("k.cl", "#include \"s.h\"\nkernel void k(S s) {}")).kernel("k");
        folder.write("inner.h", "typedef struct { int i; float f; } S;");
        if (is_gone) std::filesystem::remove_all(folder.path(""));
        EXPECT_TRUE(refuses([&] { k(1, Swapped{}); }, {"byte 0", "float32 'f'"}));
        EXPECT_NO_THROW(k(1, Right{}));
    }
}

TEST(Struct, PointersToArraysOfStructsAreChecked) {
    const Kernel k =
        dev()
            .build("typedef struct { float charge, mass; } S;\nkernel void k(global S (*p)[2]) {}")
            .kernel("k");
    Array<Pair> pairs = zeros<Pair>(dev(), 2);
    EXPECT_TRUE(refuses([&] { k(1, pairs); }, {"'charge' is at byte 4"}));
}

TEST(Struct, FilesKeepTheFields) {
    const TempFolder folder;
    save(folder.path("pairs.npy"), upload<Pair>(dev(), {{1, 2}, {3, 4}}));
    EXPECT_EQ(Array<Pair>(load(dev(), folder.path("pairs.npy"))).at(1).charge, 4);
    struct Swapped {
        float charge, mass;
    };
    const Field fields[] = {{"charge", ScalarType::float32, 0}, {"mass", ScalarType::float32, 4}};
    save(folder.path("swapped.npy"), AnyExpr::zeros(dev(), DType::structure(sizeof(Swapped), "", fields), 2));
    EXPECT_TRUE(
        refuses([&] { Array<Pair>(load(dev(), folder.path("swapped.npy"))); }, {"'mass' is at byte 4"}));
}

TEST(Struct, BadFieldsAreRefused) {
    const auto with = [](const std::vector<Field>& fields) {
        return [fields] { opencl_definition(DType::structure(8, "S", fields)); };
    };
    const DType f = ScalarType::float32;
    EXPECT_TRUE(refuses(with({{"a", f, 0}, {"b", f, 2}}), {"'b' overlaps"}));
    EXPECT_TRUE(refuses(with({{"a", f, 0}, {"a", f, 4}}), {"'a'", "name"}));
    EXPECT_TRUE(refuses(with({{"a", f, 4, 2}}), {"within a struct of 8 bytes"}));
    EXPECT_TRUE(refuses(with({{"a; int b", f, 0}}), {"cannot name a field"}));
    EXPECT_TRUE(refuses(with({}), {"CLAVE_STRUCT"}));
}

}  // namespace
}  // namespace clave::test
