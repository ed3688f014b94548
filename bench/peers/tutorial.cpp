#include "peers/opencl.hpp"

#include <cmath>

namespace bench::tutorial {
namespace {

constexpr const char* source = R"(
kernel void number(global float* out) { out[get_global_id(0)] = get_global_id(0); }
kernel void sine(global const float* in, global float* out) { out[get_global_id(0)] = sin(in[get_global_id(0)]); }
kernel void vertex(global const float* m, global const float* xyz, global float* xyzw) {
    global const float* row = m + 4 * get_local_id(0);
    global const float* v = xyz + 3 * get_group_id(0);
    xyzw[get_global_id(0)] = row[0] * v[0] + row[1] * v[1] + row[2] * v[2] + row[3];
}
kernel void product(global const float* a, global const float* x, global float* y, int columns) {
    const size_t row = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < columns; ++i) sum += a[row * columns + i] * x[i];
    y[row] = sum;
})";

cl::Kernel build(const OpenClPtr& cl, const char* name) {
    const cl::Program program(cl->context, std::string(source) + vector_add_source);
    program.build("-cl-std=CL1.2");
    return {program, name};
}

void set_arguments(cl::Kernel& kernel, const auto&... arguments) {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
}

/// Runs a kernel with a work-item for each float of `result`.
Contender run(const OpenClPtr& cl, const char* name, const cl::NDRange& group, const cl::Buffer& result,
              const auto&... arguments) {
    cl::Kernel kernel = build(cl, name);
    set_arguments(kernel, arguments...);
    const cl::NDRange items(result.getInfo<CL_MEM_SIZE>() / sizeof(float));
    return on_queue("tutorial", cl, result, [=, kept_alive = std::tuple(arguments...)] {
        cl->queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group);
    });
}

std::vector<float> rows_of(const clave::Mat4& matrix) {
    std::vector<float> rows(16);
    for (int i = 0; i < 16; ++i) rows[static_cast<std::size_t>(i)] = matrix(i / 4, i % 4);
    return rows;
}

/// Runs `call(host)`, which leaves so many floats there.
Contender to_host(std::size_t count, auto call) {
    const auto host = std::make_shared<std::vector<float>>(count, NAN);
    return {"tutorial", timed([host, call = std::move(call)]() mutable { call(*host); }, [] {}),
            [host] { return *host; }};
}

}  // namespace

Contender iota(const OpenClPtr& cl, std::size_t count) {
    const cl::Buffer out = cl->output(count);
    return run(cl, "number", cl::NullRange, out, out);
}

Contender add(const OpenClPtr& cl, Floats a, Floats b) {
    const cl::Buffer out = cl->output(a.size());
    return run(cl, "VectorAdd", cl::NullRange, out, cl->upload(a), cl->upload(b), out,
               static_cast<cl_int>(a.size()));
}

Contender sin(const OpenClPtr& cl, Floats a) {
    const cl::Buffer out = cl->output(a.size());
    return run(cl, "sine", cl::NullRange, out, cl->upload(a), out);
}

Contender vertices(const OpenClPtr& cl, const clave::Mat4& matrix, Floats xyz) {
    const cl::Buffer out = cl->output(xyz.size() / 3 * 4);
    return run(cl, "vertex", 4, out, cl->upload(rows_of(matrix)), cl->upload(xyz), out);
}

Contender frame(const OpenClPtr& cl, const clave::Mat4& matrix, Floats xyz) {
    return to_host(xyz.size() / 3 * 4, [=, kernel = build(cl, "vertex"),
                                        rows = rows_of(matrix)](std::vector<float>& xyzw) mutable {
        const cl::Buffer m = cl->upload(rows);
        const cl::Buffer in = cl->upload(xyz);
        const cl::Buffer out(cl->context, CL_MEM_WRITE_ONLY, xyzw.size() * sizeof(float));
        set_arguments(kernel, m, in, out);
        cl->queue.enqueueNDRangeKernel(kernel, cl::NullRange, xyzw.size(), 4);
        cl->queue.enqueueReadBuffer(out, CL_TRUE, 0, xyzw.size() * sizeof(float), xyzw.data());
    });
}

Contender upload(const OpenClPtr& cl, Floats data) {
    const cl::Buffer out = cl->output(data.size());
    return on_queue("tutorial", cl, out,
                    [=] { cl->queue.enqueueWriteBuffer(out, CL_TRUE, 0, data.size_bytes(), data.data()); });
}

Contender download(const OpenClPtr& cl, Floats data) {
    return to_host(data.size(), [=, in = cl->upload(data)](std::vector<float>& host) {
        cl->queue.enqueueReadBuffer(in, CL_TRUE, 0, data.size_bytes(), host.data());
    });
}

Contender matvec(const OpenClPtr& cl, Floats matrix, Floats x) {
    const cl::Buffer out = cl->output(matrix.size() / x.size());
    return run(cl, "product", cl::NullRange, out, cl->upload(matrix), cl->upload(x), out,
               static_cast<cl_int>(x.size()));
}

Contender launch(const OpenClPtr& cl, Floats a, Floats b) {
    const cl::Buffer out = cl->output(a.size());
    return on_queue(
        "tutorial", cl, out,
        [=, kernel = build(cl, "VectorAdd"), first = cl->upload(a), second = cl->upload(b)]() mutable {
            set_arguments(kernel, first, second, out, static_cast<cl_int>(a.size()));
            cl->queue.enqueueNDRangeKernel(kernel, cl::NullRange, a.size(), a.size());
        });
}

Contender copy(const OpenClPtr& cl, Floats half_of_the_bytes) {
    const auto call = [=, from = cl->upload(half_of_the_bytes), to = cl->output(half_of_the_bytes.size())] {
        cl->queue.enqueueCopyBuffer(from, to, 0, 0, half_of_the_bytes.size_bytes());
    };
    return {"copy (driver)", timed(call, [cl] { cl->queue.finish(); })};
}

}  // namespace bench::tutorial
