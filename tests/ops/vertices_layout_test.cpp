#include "ops/vertices_reference.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cstring>

namespace clave::test {
namespace {

struct Point {
    float x, y, z;
};

Exact divided_product(const Mat4d& m, const Exact& v) {
    Exact result = product(m, v);
    for (long double& number : result) number /= v[3] == 0 ? 1 : v[3];
    return result;
}

/// Columns of a wider array go in, under one matrix or several; nothing around the output may change.
template <class T>
void sweep(std::size_t in_width, std::size_t stride, std::size_t out_width, std::size_t copies,
           std::initializer_list<std::size_t> offsets) {
    const auto matrices = out_width == 3 ? random_affine_matrices<T>(copies) : random_matrices<T>(copies);
    const std::size_t column = stride - in_width;
    for (const std::size_t count : {0, 1, 2, 4, 5, 6, 7, 9, 10, 17, 127, 129, 16390}) {
        auto numbers = random_values<T>(count * stride, count);
        // Directions, points and weighted points. A small w would magnify the rounding.
        for (std::size_t i = 0; i < count && in_width > out_width; ++i)
            numbers[(i + 1) * stride - 1] = std::array<T, 5>{2, 0, 1, -3, 1}[i % 5];
        const auto mesh = pick(numbers, count, in_width, stride, column);
        const Array<T> rows = upload(dev(), numbers, {count, stride});
        const std::size_t size = copies * count * out_width;
        for (const std::size_t at : offsets) {
            Array<T> output = upload(dev(), std::vector<T>(at + size + 16, 99));
            transform_vertices(matrices, rows.slice(column, stride, Axis{1}),
                               out(output.slice(at, at + size)));
            const std::vector<T> all = output.to_vector();
            EXPECT_TRUE(follows<T>(out_width == 3 ? divided_product : product, matrices, mesh,
                                   std::span(all).subspan(at, size), out_width))
                << at;
            EXPECT_EQ(std::count(all.begin(), all.end(), 99), at + 16);
        }
    }
}

TEST(VerticesLayout, XyzToXyz) { sweep<float>(3, 3, 3, 1, {0, 1, 2, 3}); }

TEST(VerticesLayout, XyzwToXyzwAtEveryOffset) { sweep<float>(4, 4, 4, 1, {0, 2, 7, 8}); }

TEST(VerticesLayout, InterleavedToXyzw) { sweep<float>(3, 8, 4, 1, {0, 4}); }

TEST(VerticesLayout, InterleavedXyzwUnderManyMatricesInDouble) { sweep<double>(4, 7, 3, 3, {0, 1}); }

TEST(VerticesLayout, ManyMatrices) {
    sweep<float>(3, 3, 4, 5, {0, 12});
    const Array<float> mesh = upload<float>(dev(), {1, 2, 3, 4, 5, 6});
    const Mat4d shifts[] = {Mat4d::translate({10, 0, 0}), Mat4d::translate({20, 0, 0}), Mat4d()};
    const Array<float> moved = transform_vertices(shifts, mesh);
    EXPECT_EQ(moved.shape(), Shape(3, 2, 4));
    EXPECT_EQ(moved.at(12), 24);
    EXPECT_EQ(transform_vertices(std::span(shifts, 1), AnyExpr(mesh)).shape(), Shape(1, 2, 4));
    EXPECT_EQ(transform_vertices(std::vector<Mat4>(), mesh).shape(), Shape(0, 2, 4));
    Array<float4> vectors = Array<float4>::uninitialized(dev(), {3, 2});
    transform_vertices(shifts, mesh, out(vectors));
    EXPECT_EQ(vectors.at(3), (float4{24, 5, 6, 1}));
}

TEST(VerticesLayout, ReversedTransposedAndVectorViews) {
    const auto matrices = random_matrices<float>(1);
    const auto numbers = random_values<float>(4 * 51L, 1);
    const Array<float> rows = upload(dev(), numbers, {51, 4});
    const auto check = [&](const auto& vertices, const std::vector<Exact>& mesh) {
        return follows<float>(product, matrices, mesh, transform_vertices(matrices[0], vertices).to_vector(),
                              4);
    };
    EXPECT_TRUE(check(rows.slice(50, -1, -2).slice(1, 4, Axis{1}), pick(numbers, 26, 3, -8, 201)));
    EXPECT_TRUE(check(rows.as<float4>().reshape(51), pick(numbers, 51, 4, 4)));
    EXPECT_TRUE(check(rows.as<float3>().reshape(51).slice(1, 51, 2), pick(numbers, 25, 3, 8, 4)));
    EXPECT_TRUE(check(rows.transpose().clone().transpose(), pick(numbers, 51, 4, 4)));
}

TEST(VerticesLayout, InPlace) {
    const auto matrices = random_affine_matrices<float>(1);
    const auto numbers = random_values<float>(3 * 40002L, 2);
    std::vector<float> host = numbers;
    Array<float> array = upload(dev(), numbers);
    transform_vertices(matrices[0], array, out(array));
    transform_vertices(dev(), matrices[0], host, host);
    EXPECT_TRUE(follows<float>(product, matrices, pick(numbers, 40002, 3, 3), host, 3));
    EXPECT_TRUE(array.to_vector() == host);

    Array<float> rows = upload<float>(dev(), {1, 2, 3, 7, 4, 5, 6, 8}).reshape({2, 4});
    transform_vertices(Mat4::scale(2), rows.slice(0, 3, Axis{1}), out(rows.slice(0, 3, Axis{1})));
    EXPECT_EQ(rows.to_vector(), (std::vector<float>{2, 4, 6, 7, 8, 10, 12, 8}));
}

TEST(VerticesHost, TakeEachKindOfVertex) {
    Mat4 matrix = Mat4::translate({10, 20, 30});
    matrix(3, 3) = 2;
    const auto xyzw = [&](const auto& vertices) {
        std::vector<float4> result(2);
        transform_vertices(dev(), matrix, vertices, result);
        return result[1];
    };
    struct Vertex {
        char tag;
        Point position;
        float weighted[4];
    };
    const std::vector<Vertex> mesh{{}, {'a', {1, 2, 3}, {1, 2, 3, 2}}};
    const float4 plain{11, 22, 33, 2};
    const float4 weighted{21, 42, 63, 4};
    EXPECT_EQ(xyzw(std::vector<float3>{{}, {1, 2, 3}}), plain);
    EXPECT_EQ(xyzw(std::vector<float4>{{}, {1, 2, 3, 2}}), weighted);
    EXPECT_EQ(xyzw(std::vector<std::array<float, 4>>{{}, {1, 2, 3, 2}}), weighted);
    EXPECT_EQ(xyzw(Interleaved(mesh, &Vertex::position)), plain);
    EXPECT_EQ(xyzw(Interleaved(mesh, &Vertex::weighted)), weighted);
    EXPECT_EQ(xyzw(Interleaved(mesh[0].weighted, 2, sizeof(Vertex))), plain);
    EXPECT_EQ(xyzw(Interleaved(mesh[0].weighted, 2, sizeof(Vertex), 4)), weighted);

    matrix(3, 3) = 1;
    std::vector<Point> points(2);
    transform_vertices(dev(), matrix, Interleaved(mesh, &Vertex::position), points);
    EXPECT_EQ(points[1].z, 33);
    points.clear();
    transform_vertices(dev(), matrix, Interleaved(std::vector<Vertex>(), &Vertex::position), points);
}

TEST(VerticesLayout, PaddedXyzIsDividedByTheInputsW) {
    const Mat4 shift = Mat4::translate({1, 0, 0});
    const std::vector<float4> weighted(9, {2, 4, 6, 2});
    std::vector<float3> host(9);
    Array<float3> vectors = zeros<float3>(dev(), 9);
    transform_vertices(dev(), shift, weighted, host);
    transform_vertices(shift, upload(dev(), weighted), out(vectors));
    EXPECT_EQ(host, std::vector<float3>(9, {2, 2, 3}));
    EXPECT_EQ(vectors.to_vector(), host);
}

TEST(VerticesLayout, AnOutputWithoutWRefusesAPerspective) {
    const std::vector<float> xyz{1, 2, 3};
    const Array<float> mesh = upload(dev(), xyz);
    Array<float> numbers = full<float>(dev(), 6, 99);
    Array<float3> vectors = zeros<float3>(dev(), 2);
    Mat4 halving;
    halving(3, 3) = 2;
    for (const Mat4& matrix : {Mat4::perspective(0.8, 1, 0.1, 100), halving}) {
        const std::vector<Mat4> both{Mat4(), matrix};
        const auto is_refused = [](const std::function<void()>& call) {
            return refuses(call, {"last row of matrix 1", "project_vertices"});
        };
        EXPECT_TRUE(is_refused([&] { transform_vertices(both, mesh, out(numbers)); }));
        EXPECT_TRUE(is_refused([&] { transform_vertices(both, mesh, out(vectors)); }));
        EXPECT_TRUE(is_refused([&] { transform_vertices(dev(), both, xyz, std::vector<float>(6)); }));
        EXPECT_TRUE(is_refused([&] { transform_vertices(dev(), both, xyz, std::vector<Point>(2)); }));
        EXPECT_TRUE(is_refused([&] { transform_vertices(dev(), both, xyz, std::vector<float3>(2)); }));
    }
    EXPECT_EQ(numbers.to_vector(), std::vector<float>(6, 99));

    for (const Mat4& matrix : random_affine_matrices<float>(50))
        EXPECT_NO_THROW(transform_vertices(matrix.inverse(), mesh, out(numbers.slice(0, 3))));
}

TEST(VerticesHost, NothingPastTheLastVertexIsRead) {
    const auto matrices = random_matrices<float>(1);
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t room = 1 << 21;
    auto* memory = static_cast<char*>(
        mmap(nullptr, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    ASSERT_EQ(mprotect(memory + room, page, PROT_NONE), 0);
    for (const std::size_t stride : {12, 16, 20, 50, 200}) {
        for (const std::size_t count : {1, 9, 4096, 4097, 10001}) {
            const auto xyz = random_values<float>(3 * count, stride);
            char* first = memory + room - 12 - (count - 1) * stride;
            for (std::size_t i = 0; i < count; ++i) std::memcpy(first + i * stride, &xyz[3 * i], 12);
            std::vector<float> result(4 * count);
            transform_vertices(dev(), matrices[0],
                               Interleaved(reinterpret_cast<float*>(first), count, stride), result);
            EXPECT_TRUE(follows<float>(product, matrices, pick(xyz, count, 3, 3), result, 4)) << stride;
        }
    }
    munmap(memory, room + page);
}

TEST(VerticesHost, ManyMatricesMayOverwriteTheMesh) {
    for (const auto& [copies, count] :
         {std::pair<std::size_t, std::size_t>{1, 5000}, {2, 1}, {3001, 7}, {9, 70001}}) {
        const auto matrices = random_matrices<float>(copies);
        auto numbers = random_values<float>(4 * copies * count + 5 * count, count);
        const auto mesh = pick(numbers, count, 3, 5);
        const auto result = std::span(numbers).last(4 * copies * count + count).first(4 * copies * count);
        transform_vertices(dev(), matrices, Interleaved(numbers.data(), count, 20), result);
        EXPECT_TRUE(follows<float>(product, matrices, mesh, result, 4)) << copies;
    }
}

TEST(VerticesHost, EarlierSpellingsStillCompile) {
    const float xyz[] = {1, 2, 3};
    float xyzw[4] = {};
    transform_vertices(dev(), {}, {xyz, 3}, {xyzw, 4});
    EXPECT_EQ(xyzw[2], 3);
    std::vector<float3> padded(1);
    transform_vertices(dev(), {}, xyz, padded);
    EXPECT_EQ(padded[0], (float3{1, 2, 3}));
    EXPECT_EQ(transform_vertices({}, upload(dev(), xyz)).at(1), 2);
}

TEST(VerticesHost, MistakesAreNamed) {
    std::vector<float> numbers(12);
    std::vector<Point> points(4);
    const Interleaved three(numbers.data(), 3, 16);
    EXPECT_TRUE(refuses([&] { Interleaved(numbers.data(), 2, 6); }, {"6 bytes", "12"}));
    EXPECT_TRUE(refuses([&] { Interleaved(numbers.data(), 2, 32, 5); }, {"3 or 4", "not 5"}));
    EXPECT_TRUE(refuses([&] { Interleaved(numbers.data(), -2, 32); }, {"-2 vertices"}));
    EXPECT_TRUE(refuses([] { Interleaved(static_cast<float*>(nullptr), 2, 32); }, {"null"}));
    EXPECT_TRUE(refuses([&] { transform_vertices(dev(), Mat4(), three, points); }, {"3 vertices", "has 4"}));
    EXPECT_TRUE(
        refuses([&] { transform_vertices(dev(), Mat4(), three, std::vector<double>(12)); }, {"float64"}));
    EXPECT_TRUE(refuses([&] { transform_vertices(dev(), std::vector<Mat4>(2), three, numbers); },
                        {"under 2 matrices", "24", "18", "12"}));
}

// Runs where the device is made small.
TEST(SmallDevice, ManyMatricesAndTheirMeshMayExceedItsMemory) {
    const std::size_t spare = dev().info().max_allocation / 4;
    for (const auto& [copies, count] :
         {std::pair<std::size_t, std::size_t>{2, spare / 12 + 1}, {spare / sizeof(Mat4d) + 1, 3}}) {
        const auto matrices = random_matrices<float>(copies);
        auto numbers = random_values<float>(4 * copies * count, 1);
        const auto mesh = pick(numbers, count, 3, 3);
        transform_vertices(dev(), matrices, std::span(numbers).first(3 * count), numbers);
        EXPECT_TRUE(follows<float>(product, matrices, mesh, numbers, 4)) << copies;
    }
}

}  // namespace
}  // namespace clave::test
