#pragma once

// The types that a product reads, adds up in and writes.

#include <clave/dtype.hpp>

#include <string>

namespace clave::detail {

/// What a product of such items adds up in. Integers wrap, so 32 bits serve the narrower ones too. A sum of
/// bools only has to stay above 0, and floats are the quickest at that.
DType sum_type(DType dtype);

/// What arithmetic.cl needs, which also serves as a key. The output is of the input's type or its sum type,
/// or else the input is the output's sum type.
std::string arithmetic_definitions(DType input, DType output);

}  // namespace clave::detail
