#include "peers/opencl.hpp"

#include <boost/compute/algorithm/iota.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/functional/math.hpp>
#include <boost/compute/functional/operator.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

namespace bench::boost_compute {
namespace {

namespace compute = boost::compute;

/// Runs `call(queue, first, last, ...)` with an iterator at the start of each buffer, the output first.
Contender run(const OpenClPtr& cl, std::size_t count, auto call, const auto&... inputs) {
    const cl::Buffer out = cl->output(count);
    const auto buffers = std::tuple(compute::buffer(out()), compute::buffer(cl->upload(inputs)())...);
    return on_queue("Boost.Compute", cl, out, [=, queue = compute::command_queue(cl->queue())]() mutable {
        std::apply([&](const auto&... each) { call(queue, compute::make_buffer_iterator<float>(each)...); },
                   buffers);
    });
}

}  // namespace

Contender iota(const OpenClPtr& cl, std::size_t count) {
    return run(cl, count, [count](auto& queue, auto out) { compute::iota(out, out + count, 0.0F, queue); });
}

Contender add(const OpenClPtr& cl, Floats a, Floats b) {
    const auto call = [count = a.size()](auto& queue, auto out, auto first, auto second) {
        compute::transform(first, first + count, second, out, compute::plus<float>(), queue);
    };
    return run(cl, a.size(), call, a, b);
}

Contender sin(const OpenClPtr& cl, Floats a) {
    const auto call = [count = a.size()](auto& queue, auto out, auto in) {
        compute::transform(in, in + count, out, compute::sin<float>(), queue);
    };
    return run(cl, a.size(), call, a);
}

Contender sum(const OpenClPtr& cl, Floats a) {
    const auto call = [count = a.size()](auto& queue, auto out, auto in) {
        compute::reduce(in, in + count, out, queue);
    };
    return run(cl, 1, call, a);
}

}  // namespace bench::boost_compute
