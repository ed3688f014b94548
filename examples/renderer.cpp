// A small software renderer: Clave runs the vertex stage, and the host fills and shades the triangles.
// `renderer [FILE.png]` draws four frames of a spinning torus knot, side by side.

#include <clave/clave.hpp>

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

constexpr int frames = 4;
constexpr int frame_size = 216;
constexpr int samples = 3;  // along each side of a pixel
constexpr int side = frame_size * samples;
constexpr float turn = 2 * std::numbers::pi_v<float>;

struct Vec3 {
    float x, y, z;
};
Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec3 operator*(float k, Vec3 v) { return {k * v.x, k * v.y, k * v.z}; }
Vec3 operator-(Vec3 a, Vec3 b) { return a + -1 * b; }
float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
Vec3 unit(Vec3 v) { return 1 / std::sqrt(dot(v, v)) * v; }

struct Vertex {
    Vec3 position, normal, colour;
};

struct Mesh {
    std::vector<Vertex> vertices;
    std::vector<std::array<int, 3>> triangles;
};

/// A tube around a trefoil, the (2, 3) torus knot.
Mesh torus_knot(int rings, int spokes) {
    const auto curve = [](float t) {
        return Vec3{std::sin(t) + 2 * std::sin(2 * t), 2 * std::cos(2 * t) - std::cos(t),
                    1.1F * std::sin(3 * t)};
    };
    const auto index = [&](int ring, int spoke) { return ring % rings * spokes + spoke % spokes; };
    Mesh mesh;
    for (int i = 0; i < rings; ++i) {
        const float t = turn * static_cast<float>(i) / static_cast<float>(rings);
        const Vec3 along = unit(curve(t + 0.01F) - curve(t - 0.01F));
        const Vec3 across = unit(cross(along, {0, 0, 1}));
        const auto wave = [&](float phase) {
            return std::pow(0.58F + 0.4F * std::cos(t + phase * turn), 2.0F);
        };
        for (int j = 0; j < spokes; ++j) {
            const float angle = turn * static_cast<float>(j) / static_cast<float>(spokes);
            const Vec3 normal = std::cos(angle) * across + std::sin(angle) * cross(along, across);
            mesh.vertices.push_back({curve(t) + 0.48F * normal, normal, {wave(0), wave(0.25F), wave(0.5F)}});
            mesh.triangles.push_back({index(i, j), index(i, j + 1), index(i + 1, j)});
            mesh.triangles.push_back({index(i, j + 1), index(i + 1, j + 1), index(i + 1, j)});
        }
    }
    return mesh;
}

/// Linear light from a surface whose normal is in view space: a lamp, its highlight, the sky and a rim.
Vec3 shade(Vec3 normal, Vec3 colour) {
    const Vec3 lamp = unit({-0.5F, 0.7F, 0.6F});
    const float diffuse = std::max(dot(normal, lamp), 0.0F);
    const float highlight = std::pow(std::max(dot(normal, unit(lamp + Vec3{0, 0, 1})), 0.0F), 70.0F);
    const float rim = std::pow(1 - std::abs(normal.z), 4.0F);
    return (0.1F + 0.06F * normal.y + 0.9F * diffuse) * colour + 0.7F * highlight * Vec3{1, 1, 1} +
           0.2F * rim * Vec3{0.4F, 0.6F, 1};
}

/// One frame's samples, from that frame's part of the vertex stage's results.
std::vector<Vec3> draw(const Mesh& mesh, const clave::float4* screen, const std::uint8_t* flags,
                       const Vec3* normals) {
    std::vector<Vec3> light(std::size_t{side} * side, {0.006F, 0.008F, 0.014F});
    std::vector<float> depths(light.size(), 1);
    const auto edge = [](clave::float4 from, clave::float4 to, clave::float4 point) {
        return (to.y - from.y) * double{point.x - from.x} - (to.x - from.x) * double{point.y - from.y};
    };
    const auto sample_at = [](float at) { return static_cast<int>(std::clamp(at, 0.0F, side - 1.0F)); };
    for (const auto [i, j, k] : mesh.triangles) {
        // A fuller renderer would cut a triangle at the near plane, rather than drop it.
        constexpr int too_near = clave::ClipFlags::near_plane | clave::ClipFlags::no_position;
        if ((flags[i] & flags[j] & flags[k]) != 0 || ((flags[i] | flags[j] | flags[k]) & too_near) != 0)
            continue;
        const clave::float4 a = screen[i], b = screen[j], c = screen[k];
        const double area = edge(a, b, c);
        if (area <= 0) continue;  // it faces away

        const auto [left, right] = std::minmax({a.x, b.x, c.x});
        const auto [top, bottom] = std::minmax({a.y, b.y, c.y});
        for (int y = sample_at(top); y <= sample_at(bottom); ++y) {
            for (int x = sample_at(left); x <= sample_at(right); ++x) {
                const clave::float4 centre{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F, 0, 0};
                const auto u = static_cast<float>(edge(b, c, centre) / area);
                const auto v = static_cast<float>(edge(c, a, centre) / area);
                const auto w = static_cast<float>(edge(a, b, centre) / area);
                const float depth = u * a.z + v * b.z + w * c.z;
                if (u < 0 || v < 0 || w < 0 || depth >= depths[y * side + x]) continue;
                // The fourth coordinate is 1 / w, which corrects the weights for perspective.
                const auto blend = [&](Vec3 p, Vec3 q, Vec3 r) {
                    return 1 / (u * a.w + v * b.w + w * c.w) * (u * a.w * p + v * b.w * q + w * c.w * r);
                };
                depths[y * side + x] = depth;
                light[y * side + x] =
                    shade(unit(blend(normals[i], normals[j], normals[k])),
                          blend(mesh.vertices[i].colour, mesh.vertices[j].colour, mesh.vertices[k].colour));
            }
        }
    }
    return light;
}

/// Averages a frame's samples into its part of the RGB picture.
void develop(const std::vector<Vec3>& light, int frame, std::vector<std::uint8_t>& picture) {
    for (int y = 0; y < frame_size; ++y) {
        for (int x = 0; x < frame_size; ++x) {
            Vec3 sum{};
            for (int i = 0; i < samples * samples; ++i) {
                sum = sum + light[(y * samples + i / samples) * side + x * samples + i % samples];
            }
            int at = 3 * ((y * frames + frame) * frame_size + x);
            for (const float channel : {sum.x, sum.y, sum.z}) {
                const float level = std::pow(std::min(channel / (samples * samples), 1.0F), 1 / 2.2F);
                picture[at++] = static_cast<std::uint8_t>(std::lround(255 * level));
            }
        }
    }
}

int main(int argc, char** argv) {
    using clave::Mat4;
    const Mesh mesh = torus_knot(360, 32);
    const Mat4 view = Mat4::look_at({0, 2, 13}, {0, 0.1, 0}, {0, 1, 0});
    const Mat4 lens = Mat4::perspective(0.6, 1, 1, 50);
    std::vector<Mat4> to_view, to_clip;
    for (int frame = 0; frame < frames; ++frame) {
        to_view.push_back(view * Mat4::rotate(0.8 * frame, {0.35, 1, 0.2}));
        to_clip.push_back(lens * to_view.back());
    }

    // The vertex stage, for every frame at once. A negative height puts row 0 at the top.
    const auto device = clave::Device::best();
    const std::size_t count = mesh.vertices.size();
    std::vector<clave::float4> screen(frames * count);
    std::vector<std::uint8_t> flags(frames * count);
    std::vector<Vec3> normals(frames * count);
    clave::project_vertices(device, to_clip, clave::Interleaved(mesh.vertices, &Vertex::position),
                            clave::Viewport(0, side, side, -side), screen, flags);
    clave::transform_normals(device, to_view, clave::Interleaved(mesh.vertices, &Vertex::normal), normals);

    std::vector<std::uint8_t> picture(std::size_t{3} * frames * frame_size * frame_size);
    for (int frame = 0; frame < frames; ++frame) {
        const std::size_t first = frame * count;
        develop(draw(mesh, &screen[first], &flags[first], &normals[first]), frame, picture);
    }

    const char* path = argc > 1 ? argv[1] : "renderer.png";
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = frames * frame_size;
    image.height = frame_size;
    image.format = PNG_FORMAT_RGB;
    if (png_image_write_to_file(&image, path, 0, picture.data(), 0, nullptr) != 0) return 0;
    std::fprintf(stderr, "cannot write '%s': %s\n", path, image.message);
    return 1;
}
