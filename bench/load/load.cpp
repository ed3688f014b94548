// Loads one file in a new process, for array_files.py. Prints the seconds, the peak memory that the load
// added, and a checksum of the array's bytes.

#include <clave/clave.hpp>

#include <chrono>
#include <fstream>
#include <iostream>

namespace {

std::uint64_t status_bytes(std::string_view field) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != field) {
    }
    std::uint64_t kibibytes = 0;
    status >> kibibytes;
    return 1024 * kibibytes;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) throw clave::UsageError("usage: bench_load FILE");
    const auto device = clave::Device::best();
    clave::upload<float>(device, {1}).to_vector();
    const std::uint64_t before = status_bytes("VmRSS:");
    const auto start = std::chrono::steady_clock::now();
    const clave::AnyArray array = clave::load(device, argv[1]);
    device.finish();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const std::uint64_t added = status_bytes("VmHWM:") - before;

    // Each word counts by its position, so that an item out of place shows too.
    std::uint64_t checksum = 0;
    std::uint64_t position = 0;
    for (const std::uint64_t word :
         clave::View<const std::uint64_t>(array.view().as(clave::ScalarType::uint64)).map_read())
        checksum += ++position * word;
    std::cout << elapsed.count() << ' ' << added << ' ' << checksum << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
