// bench_start clave|raw TAG : prints the seconds from an open device to a kernel's first result, in a new
// process. The tag goes into the source, so that a new one finds nothing in any cache.

#include "peers/peers.hpp"

#include <clave/clave.hpp>
#include <clave/opencl.hpp>

#include <CL/opencl.hpp>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    const std::string source =
        bench::vector_add_source + std::string("\nconstant long tag = ") + argv[2] + ";";
    const clave::Device device = clave::Device::best();
    clave::Array<float> a = clave::upload<float>(device, {1});
    const cl::Context context(clave::opencl::context(device), true);
    const cl::CommandQueue queue(clave::opencl::queue(device), true);
    const cl::Buffer buffer(clave::opencl::buffer(a), true);

    const auto start = std::chrono::steady_clock::now();
    if (std::string_view(argv[1]) == "clave") {
        device.build(source).kernel("VectorAdd")(1, a, a, a, 1);
    } else {
        const cl::Program program(context, source);
        program.build("-cl-std=CL1.2");
        cl::Kernel kernel(program, "VectorAdd");
        for (int i = 0; i < 3; ++i) kernel.setArg(i, buffer);
        kernel.setArg(3, 1);
        queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
    }
    if (a.item() != 2) return 1;
    std::printf("%.9f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
