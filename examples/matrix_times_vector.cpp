// Multiplies a 4x4 matrix by a vector.

#include <clave/clave.hpp>

#include <cstdio>

int main() {
    const auto device = clave::Device::best();
    const clave::Array<float> m = 2 * clave::iota<float>(device, {4, 4});
    const clave::Array<float> x = clave::upload<float>(device, {0, 3, 6, 9});
    for (const float y : clave::matvec(m, x).to_vector()) std::printf("%g\n", y);
}
