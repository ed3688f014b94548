// Copies between host and device, and frames from host to host.

#include "contenders.hpp"
#include "jobs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bench {
namespace {

using clave::HostArray;
using Vector = std::vector<float>;

template <class Host>
std::shared_ptr<Host> host_memory(const clave::Device& device, std::size_t count) {
    std::shared_ptr<Host> host;
    if constexpr (std::is_same_v<Host, Vector>) {
        host = std::make_shared<Host>(count);
    } else {
        host = std::make_shared<Host>(device, count);
    }
    std::fill(host->begin(), host->end(), NAN);
    return host;
}

template <class Host>
Contender clave_frame(const clave::Device& device, const clave::Mat4& matrix, Floats xyz) {
    const auto in = host_memory<Host>(device, xyz.size());
    const auto out = host_memory<Host>(device, xyz.size() / 3 * 4);
    std::copy(xyz.begin(), xyz.end(), in->begin());
    return {"Clave", timed([=] { clave::transform_vertices(device, matrix, *in, *out); }, [] {}),
            [out] { return Vector(out->begin(), out->end()); }};
}

}  // namespace

void Jobs::transfers(Suite& suite) const {
    const Floats data = units(count_);
    const auto copy_job = [&](const char* name, double ratio) {
        Job job = large(name, count_, {"tutorial", ratio}, {"tutorial", ratio});
        job.calls = 1;
        job.expected = [data](std::size_t i) { return Expected{data[i]}; };
        return job;
    };
    Job up = copy_job("upload from ordinary memory", 4);
    enter(up, with_clave(device_, count_, [data](auto& array) { array.copy_from(data); }));
    enter(up, tutorial::upload(cl_, data));
    suite.run(std::exchange(up, {}));

    Job down = copy_job("download to ordinary memory", 2);
    const auto host = host_memory<Vector>(device_, count_);
    const auto array = std::make_shared<Array<float>>(clave::upload(device_, data));
    enter(down, Contender{"Clave", timed([=] { array->copy_to(*host); }, [] {}), [host] { return *host; }});
    enter(down, tutorial::download(cl_, data));
    suite.run(down);
}

void Jobs::frames(Suite& suite) const {
    const auto matrix = clave::Mat4::from_rows(units(16));
    const auto run = [&](const char* name, std::size_t vertices, auto make, double speedup) {
        const Floats xyz = units(3 * vertices);
        const bool is_small = vertices < 1 << 20;
        const bool has_native = on_cpu_ && !is_small;
        Job job{name, 0, is_small ? 200 : 1, has_native ? Target{"native", 0.9} : Target{"tutorial", speedup},
                [=](std::size_t i) { return transformed(matrix, xyz, i); }};
        job.as_speedup = true;
        job.cooling = has_native;
        job.repetitions = is_small ? 51 : 7;
        enter(job, make(device_, matrix, xyz));
        enter(job, tutorial::frame(cl_, matrix, xyz));
        if (has_native) enter(job, native::vertices(matrix, xyz));
        suite.run(job);
    };
    run("frame of 1,000 vertices", 1000, clave_frame<Vector>, 2.5);
    run("frame of 2^26 vertices", 1 << 26, clave_frame<Vector>, 3);
    run("the same in HostArrays", 1 << 26, clave_frame<HostArray<float>>, 7);
}

}  // namespace bench
