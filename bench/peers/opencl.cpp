#include "peers/opencl.hpp"

#include <clblast.h>

#include <cmath>
#include <stdexcept>

namespace bench {

OpenClPtr open_opencl(const clave::DeviceInfo& device) {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    platforms.at(std::stoul(device.id)).getDevices(CL_DEVICE_TYPE_ALL, &devices);
    const cl::Device chosen = devices.at(std::stoul(device.id.substr(device.id.find(':') + 1)));
    const cl::Context context(chosen);
    return std::make_shared<OpenCl>(OpenCl{context, cl::CommandQueue(context, chosen)});
}

cl::Buffer OpenCl::upload(Floats host) const {
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, host.size_bytes());
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, host.size_bytes(), host.data());
    return buffer;
}

cl::Buffer OpenCl::output(std::size_t count) const {
    cl::Buffer buffer(context, CL_MEM_READ_WRITE, count * sizeof(float));
    queue.enqueueFillBuffer(buffer, NAN, 0, count * sizeof(float));
    return buffer;
}

Contender on_queue(std::string name, const OpenClPtr& cl, const cl::Buffer& result,
                   std::function<void()> call) {
    return {std::move(name), timed(std::move(call), [cl] { cl->queue.finish(); }), [cl, result] {
                std::vector<float> host(result.getInfo<CL_MEM_SIZE>() / sizeof(float));
                cl->queue.enqueueReadBuffer(result, CL_TRUE, 0, host.size() * sizeof(float), host.data());
                return host;
            }};
}

Contender clblast_matmul(const OpenClPtr& cl, Floats a, Floats b, std::size_t side) {
    const cl::Buffer c = cl->upload(std::vector<float>(side * side, -1));
    return on_queue("CLBlast", cl, c, [=, x = cl->upload(a), y = cl->upload(b)] {
        if (clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, side,
                          side, side, 1.0F, x(), 0, side, y(), 0, side, 0.0F, c(), 0, side,
                          &cl->queue()) != clblast::StatusCode::kSuccess) {
            throw std::runtime_error("CLBlast's Gemm failed");
        }
    });
}

Contender clblast_matvec(const OpenClPtr& cl, Floats matrix, Floats x, bool transposed) {
    const std::size_t columns = x.size();
    const std::size_t rows = matrix.size() / columns;
    // CLBlast reads y even with beta 0, so this output cannot start as NaN.
    const cl::Buffer y = cl->upload(std::vector<float>(rows, -1));
    return on_queue("CLBlast", cl, y, [=, a = cl->upload(matrix), v = cl->upload(x)] {
        if (clblast::Gemv(clblast::Layout::kRowMajor,
                          transposed ? clblast::Transpose::kYes : clblast::Transpose::kNo, rows, columns,
                          1.0F, a(), 0, columns, v(), 0, 1, 0.0F, y(), 0, 1,
                          &cl->queue()) != clblast::StatusCode::kSuccess) {
            throw std::runtime_error("CLBlast's Gemv failed");
        }
    });
}

}  // namespace bench
