#include "ops/vertices_reference.hpp"

#include <algorithm>

namespace clave::test {
namespace {

const Viewport window(10, 500, 640, -480, 0.25, 0.75);

/// Sixteenths, whose products are exact: the flags then have one right answer, even on a plane.
template <class T>
std::vector<T> coarse_values(std::size_t count, std::uint64_t seed) {
    auto values = random_values<T>(count, seed);
    for (T& value : values) value = std::round(16 * value) / 16;
    return values;
}

template <class T>
testing::AssertionResult is_projection(const std::vector<Mat4>& matrices, const std::vector<Exact>& mesh,
                                       const std::vector<T>& screen, const std::vector<std::uint8_t>& flags,
                                       std::size_t width) {
    if (flags.size() != matrices.size() * mesh.size() || screen.size() != width * flags.size())
        return testing::AssertionFailure() << screen.size() << " numbers and " << flags.size() << " flags";
    for (std::size_t i = 0; i < flags.size(); ++i) {
        const auto [x, y, z, w] = product(matrices[i / mesh.size()], mesh[i % mesh.size()]);
        const int bits = (x < -w) * ClipFlags::left + (x > w) * ClipFlags::right +
                         (y < -w) * ClipFlags::bottom + (y > w) * ClipFlags::top +
                         (z < -w) * ClipFlags::near_plane + (z > w) * ClipFlags::far_plane +
                         (w <= 0) * ClipFlags::no_position;
        if (flags[i] != bits) return testing::AssertionFailure() << "flags " << i << " are " << +flags[i];
        const Exact exact =
            w > 0 ? Exact{10 + 320 * (x / w + 1), 500 - 240 * (y / w + 1), 0.25 + (z / w + 1) / 4, 1 / w}
                  : Exact{};
        for (std::size_t k = 0; k < width; ++k) {
            const long double size = w > 0 ? std::abs(exact[k]) + (k < 2 ? 330 : 1) : 0;
            if (!(std::abs(screen[i * width + k] - exact[k]) <= 4 * std::numeric_limits<T>::epsilon() * size))
                return testing::AssertionFailure()
                       << "number " << k << " of " << i << " is " << screen[i * width + k];
        }
    }
    return testing::AssertionSuccess();
}

std::vector<Mat4> coarse_matrices(std::size_t count) {
    std::vector<Mat4> matrices(count);
    for (std::size_t i = 0; i < count; ++i) matrices[i] = Mat4::from_rows(coarse_values<float>(16, i));
    return matrices;
}

TEST(VerticesProject, MatchesTheReference) {
    const auto matrices = coarse_matrices(1);
    for (const std::size_t count : {0, 1, 5, 6, 7, 130, 20011}) {
        const auto xyz = coarse_values<float>(3 * count, count);
        const auto [screen, flags] = project_vertices(matrices[0], upload(dev(), xyz), window);
        EXPECT_EQ(screen.shape(), Shape(count, 4));
        EXPECT_TRUE(
            is_projection(matrices, pick(xyz, count, 3, 3), screen.to_vector(), flags.to_vector(), 4));

        std::vector<float> shifted(4 * count + 1);
        const auto host = std::span(shifted).subspan(1);
        std::vector<std::uint8_t> host_flags(count + 2, 255);
        project_vertices(dev(), matrices[0], xyz, window, host, std::span(host_flags).subspan(1, count));
        EXPECT_TRUE(std::ranges::equal(host, screen.to_vector()));
        EXPECT_TRUE(std::equal(&host_flags[1], &host_flags.back(), flags.to_vector().begin()));
        EXPECT_EQ(host_flags.front() & host_flags.back(), 255);
    }
}

TEST(VerticesProject, XyzwUnderManyMatricesInDouble) {
    const auto matrices = coarse_matrices(7);
    const std::size_t count = 3001;
    const auto xyzw = coarse_values<double>(4 * count, 1);
    auto screen = Array<double>::uninitialized(dev(), {7, count, 3});
    auto spaced = Array<std::uint8_t>::uninitialized(dev(), 14 * count);
    const View<std::uint8_t> flags = spaced.slice(1, spaced.size(), 2);
    project_vertices(matrices, upload(dev(), xyzw, {count, 4}), window, out(screen), out(flags));
    EXPECT_TRUE(is_projection(matrices, pick(xyzw, count, 4, 4), screen.to_vector(), flags.to_vector(), 3));

    std::vector<double> host(screen.size());
    std::vector<std::uint8_t> host_flags(flags.size());
    project_vertices(dev(), matrices, Interleaved(xyzw.data(), count, 32, 4), window, host, host_flags);
    EXPECT_TRUE(is_projection(matrices, pick(xyzw, count, 4, 4), host, host_flags, 3));
}

TEST(VerticesProject, VerticesWithNoPositionSpoilNoOthers) {
    const Mat4 lens = Mat4::from_rows({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -2, -3, 0, 0, -1, 0});
    const std::array<float, 3> lost[] = {{0, 0, 0},         {1, 1, 5},         {NAN, 0, -2},
                                         {0, INFINITY, -2}, {0, 0, -INFINITY}, {1e10F, 0, -1e-30F}};
    std::vector<std::array<float, 3>> mesh(60, {1, -2, -2});
    for (int i = 0; i < 60; i += 5) mesh[i] = lost[i / 5 % 6];
    std::vector<float4> screen(60);
    std::vector<std::uint8_t> flags(60);
    project_vertices(dev(), lens, mesh, {100, 50}, screen, flags);
    for (int i = 0; i < 60; ++i) {
        EXPECT_EQ(screen[i], (i % 5 == 0 ? float4{} : float4{75, 0, 0.75, 0.5})) << i;
        EXPECT_TRUE(i % 5 == 0 ? (flags[i] & ClipFlags::no_position) != 0 : flags[i] == 0) << i;
    }
}

TEST(VerticesProject, MistakesAreNamedAndWriteNothing) {
    const Array<float> xyz = upload<float>(dev(), {0, 0, 0, 0, 0, 0});
    Array<float> screen = upload(dev(), std::vector<float>(8, 99));
    auto flags = Array<std::uint8_t>::uninitialized(dev(), 3);
    const auto project = [&](const Viewport& viewport, const View<std::uint8_t>& to) {
        return [=, &xyz, &screen] { project_vertices(Mat4(), xyz, viewport, out(screen), out(to)); };
    };
    EXPECT_TRUE(refuses(project(window, flags), {"project_vertices", "(2,)", "(3,)"}));
    EXPECT_TRUE(refuses(project({640, 0}, flags.slice(0, 2)), {"640 by 0"}));
    EXPECT_TRUE(refuses(project({1e40, 1}, flags.slice(0, 2)), {"1e+40", "float32"}));
    EXPECT_TRUE(refuses(project(window, screen.as<std::uint8_t>().slice(4, 6)), {"overlap"}));
    EXPECT_EQ(screen.to_vector(), std::vector<float>(8, 99));

    std::vector<float> host(6);
    std::vector<std::uint8_t> three(3);
    EXPECT_TRUE(
        refuses([&] { project_vertices(dev(), Mat4(), host, window, host, three); }, {"2 flags", "3"}));
}

/// Sheared, stretched and mirrored, with a translation that must not matter.
template <class T>
BasicMat4<T> model(double size, double angle = 1) {
    using M = BasicMat4<T>;
    return M::translate({5, 6, 7}) * M::rotate(angle, {1, 2, 3}) * M::scale({size, -2 * size, 3 * size}) *
           M::rotate(2, {3, 1, 1});
}

TEST(VerticesNormals, MatchTheReferenceAtAnyScale) {
    for (const std::size_t count : {0, 1, 6, 7, 130, 20011}) {
        auto xyz = random_values<float>(3 * count, count);
        for (std::size_t i = 0; i < xyz.size(); ++i)
            xyz[i] *= std::array{1.0F, 1e-30F, 0.0F, 1e37F, 7.0F}[i / 3 % 5];
        for (const double size : {1e-30, 1.0, 1e30}) {
            const std::vector matrices{model<float>(size)};
            const Array<float> normals = transform_normals(matrices[0], upload(dev(), xyz));
            EXPECT_EQ(normals.shape(), Shape(count, 3));
            EXPECT_TRUE(follows<float>(normal, matrices, pick(xyz, count, 3, 3), normals.to_vector(), 3));
        }
    }
}

TEST(VerticesNormals, IgnoreWUnderManyMatricesInDouble) {
    const std::vector matrices{model<double>(1), model<double>(1e-200, 2), model<double>(1e200, 3)};
    const std::size_t count = 1001;
    auto xyzw = random_values<double>(4 * count, 1);
    xyzw[3] = xyzw[43] = NAN;
    auto normals = Array<double>::uninitialized(dev(), {3, count, 4});
    transform_normals(matrices, upload(dev(), xyzw, {count, 4}), out(normals));
    EXPECT_TRUE(follows<double>(normal, matrices, pick(xyzw, count, 3, 4), normals.to_vector(), 4));
}

TEST(VerticesNormals, StayPerpendicularOnTheHost) {
    const std::vector<float4> slope{{1, 1, 0, 9}};
    std::vector<float> result(3);
    transform_normals(dev(), Mat4::scale({4, 3, 1}), slope, result);
    EXPECT_FLOAT_EQ(result[0], 0.6F);
    EXPECT_FLOAT_EQ(result[1], 0.8F);

    const Mat4 flat[] = {Mat4(), Mat4::scale({2, 0, 1})};
    EXPECT_TRUE(refuses([&] { transform_normals(dev(), flat, slope, std::vector<float>(6)); },
                        {"transform_normals", "matrix 1", "singular", "[[2, 0, 0], [0, 0, 0], [0, 0, 1]]"}));
}

}  // namespace
}  // namespace clave::test
