// A renderer's vertex stage: each frame, a triangle goes from host memory to clip space in host memory.

#include <clave/clave.hpp>

#include <cstdio>
#include <vector>

int main() {
    const auto device = clave::Device::best();
    const std::vector<float> xyz{-1, 0, 0, 1, 0, 0, 0, 1, 0};
    std::vector<float> xyzw(12);
    for (const float distance : {2.0F, 3.0F, 4.0F}) {
        const auto matrix =
            clave::Mat4::from_rows({2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1, distance - 1, 0, 0, -1, distance});
        clave::transform_vertices(device, matrix, std::span(xyz), std::span(xyzw));
        std::printf("%g %g %g %g\n", xyzw[8], xyzw[9], xyzw[10], xyzw[11]);
    }
}
