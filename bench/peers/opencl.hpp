#pragma once

#include "peers/peers.hpp"

#include <CL/opencl.hpp>

namespace bench {

struct OpenCl {
    cl::Context context;
    cl::CommandQueue queue;

    cl::Buffer upload(Floats host) const;
    /// Filled with NaN.
    cl::Buffer output(std::size_t count) const;
};

/// A contender that works on this queue and leaves floats in `result`.
Contender on_queue(std::string name, const OpenClPtr& cl, const cl::Buffer& result,
                   std::function<void()> call);

}  // namespace bench
