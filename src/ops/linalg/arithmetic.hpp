#pragma once

// The types that a product reads, adds up in and writes.

#include <clave/dtype.hpp>

#include <string>

namespace clave::detail {

/// What a product of such items adds up in. Integers wrap, so 32 bits serve the narrower ones too. A sum of
/// bools only has to stay above 0, and floats are the quickest at that.
DType sum_type(DType dtype);

/// The macro of arithmetic.cl that makes sums of such items.
std::string widening_of(DType dtype);

/// arithmetic.cl, after all that it needs. The output is of the input's type or its sum type, or else the
/// input is the output's sum type.
std::string arithmetic_source(DType input, DType output);

/// The functions that convert a half, which any other type does without.
std::string conversions_of(DType dtype);

}  // namespace clave::detail
