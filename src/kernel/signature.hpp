#pragma once

#include <clave/kernel.hpp>

#include "kernel/source.hpp"
#include "runtime/context.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace clave::detail {

/// What a launch is checked against.
struct Signature {
    std::vector<Parameter> parameters;
    /// For a pointer to vectors or to arrays, the type of their parts, an array of which may stand in.
    std::vector<std::optional<DType>> parts;
    Extents required_group;           ///< rank 0 without `reqd_work_group_size`
    std::uint64_t largest_group = 0;  ///< that the driver vouches for
    std::uint64_t local_bytes = 0;    ///< that the kernel declares itself
};

/// The signatures of kernels that were built from `source` and have no argument set yet.
std::vector<Signature> read_signatures(const Device& device, const Source& source,
                                       std::span<const cl_kernel> kernels);

}  // namespace clave::detail
