// Adds two growable arrays with a kernel of our own, and then without one.

#include <clave/clave.hpp>

#include <cstdio>

constexpr const char* source = R"(
kernel void VectorAdd(global const float* a, global const float* b, global float* c, int count) {
    const int i = get_global_id(0);
    if (i < count) c[i] = a[i] + b[i];
})";

int main() {
    const auto device = clave::Device::best();
    clave::Array<float> a(device);
    clave::Array<float> b(device);
    for (int i = 0; i < 32; ++i) {
        a.push_back(static_cast<float>(i));
        b.push_back(static_cast<float>(i));
    }
    clave::Array<float> c = clave::zeros<float>(device, a.size());

    const auto add = device.build(source).kernel("VectorAdd");
    add(a.size(), a, b, c, a.size());
    std::printf("%g\n", c.at(31));

    c = a + b;
    std::printf("%g\n", c.at(31));
}
