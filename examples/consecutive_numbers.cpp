// Fills a buffer with consecutive numbers, and looks at it through a mapping.

#include <clave/clave.hpp>

#include <cstdio>

int main() {
    const auto device = clave::Device::best();
    const clave::Array<std::uint32_t> ids = clave::iota<std::uint32_t>(device, 512);
    for (const std::uint32_t id : ids.map_read()) std::printf("%u\n", id);
}
