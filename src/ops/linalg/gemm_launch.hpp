#pragma once

#include <clave/matmul.hpp>

#include "ops/linalg/scaling.hpp"

#include <cstdint>
#include <string_view>

namespace clave::detail {

/// A checked product of views of one type, which the output does not overlap. They have rank 3: (batch, rows,
/// depth), (batch, columns, depth) and (batch, rows, columns), where an operand's batch may have a stride of
/// 0.
struct Gemm {
    std::string_view operation;
    AnyView a;
    AnyView b;
    AnyView c;
    Precision precision = Precision::full;
    /// With more than one, `c` has a matrix for each segment of each product's depth.
    std::uint64_t segments = 1;
};

/// Into how many segments to cut the depth, where the output alone is too little work for the device.
std::uint64_t segments_for(const Gemm& gemm);

void launch_gemm(const Gemm& gemm, const Scaling& scaling);

}  // namespace clave::detail
