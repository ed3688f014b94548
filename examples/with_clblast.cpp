// Hands Clave's arrays to CLBlast, with no copy and no wait. Prints 2 4 8 10.

#include <clave/clave.hpp>
#include <clave/opencl.hpp>

#include <clblast.h>

#include <cstdio>

int main() {
    namespace cl = clave::opencl;
    const auto device = clave::Device::best();
    const clave::Array<float> numbers = clave::iota<float>(device, 7);
    const clave::View<const float> x = numbers.slice(3, 7);
    clave::Array<float> y = clave::upload<float>(device, {-5, -6, -6, -7});

    // y += 2 * x, on Clave's own queue, so in order with the work before and after.
    cl_command_queue queue = cl::queue(device);
    const clblast::StatusCode status =
        clblast::Axpy(x.size(), 2.0F, cl::buffer(x), cl::offset(x), 1, cl::buffer(y), 0, 1, &queue);
    if (status != clblast::StatusCode::kSuccess) return 1;

    for (const float item : (y * 2).to_vector()) std::printf("%g\n", item);
}
