// Replaces each number by its sine.

#include <clave/clave.hpp>

#include <cstdio>

int main() {
    const auto device = clave::Device::best();
    clave::Array<float> data = clave::iota<float>(device, 10240);
    data = sin(data);
    for (const float value : data.map_read()) std::printf("%.9g\n", value);
}
