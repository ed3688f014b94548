#pragma once

#include "harness.hpp"

#include <clave/clave.hpp>

#include <cmath>
#include <memory>
#include <optional>

namespace bench {

using clave::Array;

/// Clave running `call(output, inputs...)`.
Contender with_clave(const clave::Device& device, const clave::Shape& shape, const auto& call,
                     const auto&... inputs) {
    const auto out = std::make_shared<Array<float>>(clave::full<float>(device, shape, NAN));
    const auto run = [=, ... in = std::make_shared<Array<float>>(clave::upload(device, inputs))] {
        call(*out, *in...);
    };
    return {"Clave", timed(run, [device] { device.finish(); }), [out] { return out->to_vector(); }};
}

/// Number `i` of the vertices' transform.
inline Expected transformed(const clave::Mat4d& m, Floats xyz, std::size_t i) {
    const auto row = static_cast<int>(i % 4);
    const float* v = &xyz[i / 4 * 3];
    return {m(row, 0) * v[0] + m(row, 1) * v[1] + m(row, 2) * v[2] + m(row, 3), 1e-6};
}

inline void enter(Job& job, std::optional<Contender> contender) {
    if (contender) job.contenders.push_back(std::move(*contender));
}

}  // namespace bench
