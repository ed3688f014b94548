#pragma once

#include <clave/dtype.hpp>

#include <cstdint>
#include <string>

namespace clave::detail {

/// The function `clave_dft<radix>`, which transforms a private array in place with the arithmetic of pass.cl.
std::string butterfly_source(std::uint64_t radix, DType dtype);

}  // namespace clave::detail
