#pragma once

#include "harness.hpp"

#include <clave/clave.hpp>

#include <cmath>
#include <memory>
#include <optional>

namespace bench {

using clave::Array;

/// Clave running `call(output, inputs...)`.
Contender with_clave(const clave::Device& device, const clave::Shape& shape, auto call,
                     const auto&... inputs) {
    const auto out = std::make_shared<Array<float>>(clave::full<float>(device, shape, NAN));
    const auto run = [=, ... in = std::make_shared<Array<float>>(clave::upload(device, inputs))] {
        call(*out, *in...);
    };
    return {"Clave", timed(run, [device] { device.finish(); }), [out] { return out->to_vector(); }};
}

inline void enter(Job& job, std::optional<Contender> contender) {
    if (contender) job.contenders.push_back(std::move(*contender));
}

}  // namespace bench
