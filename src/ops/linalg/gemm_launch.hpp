#pragma once

#include <clave/matmul.hpp>

#include "ops/linalg/batch.hpp"
#include "ops/linalg/scaling.hpp"

#include <cstdint>
#include <string_view>

namespace clave::detail {

/// A checked batch of products, whose output overlaps no factor. The views are its first matrices, of shapes
/// (rows, depth), (columns, depth) and (rows, columns).
struct Gemm {
    std::string_view operation;
    AnyView a;
    AnyView b;
    AnyView c;
    Batch batch;
    Precision precision = Precision::full;
    /// With more than one, the output is dense, with a matrix for each segment of each product's depth.
    std::uint64_t segments = 1;
    /// They start at multiples of this, so that they are aligned as the whole is.
    std::uint64_t segment_step = 256;
};

/// Into how many segments to cut the depth, where the output alone is too little work for the device, or
/// about the `least` that are asked for.
std::uint64_t segments_for(const Gemm& gemm, std::uint64_t least);

void launch_gemm(const Gemm& gemm, const Scaling& scaling);

}  // namespace clave::detail
