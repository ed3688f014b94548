// examples/vector_add.cpp written with OpenCL-CLHPP, as the peer for compile time.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <cstdio>
#include <vector>

constexpr const char* source = R"(
kernel void VectorAdd(global const float* a, global const float* b, global float* c, int count) {
    const int i = get_global_id(0);
    if (i < count) c[i] = a[i] + b[i];
})";

int main() {
    std::vector<float> host(32);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i);
    const std::size_t bytes = host.size() * sizeof(float);
    const cl::Buffer a(CL_MEM_COPY_HOST_PTR, bytes, host.data());
    const cl::Buffer b(CL_MEM_COPY_HOST_PTR, bytes, host.data());
    const cl::Buffer c(CL_MEM_WRITE_ONLY, bytes);

    const cl::Program program(source);
    program.build("-cl-std=CL1.2");
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> add(program, "VectorAdd");
    add(cl::EnqueueArgs(host.size()), a, b, c, 32);
    cl::enqueueReadBuffer(c, CL_TRUE, 0, bytes, host.data());
    std::printf("%g\n", host[31]);
}
