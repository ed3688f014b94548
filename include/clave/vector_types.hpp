#pragma once

// OpenCL's names for its vectors: `clave::float4`, `clave::uchar16` and the rest.

#include <clave/dtype.hpp>

#include <cstdint>

namespace clave {

#define CLAVE_VECTOR_ALIASES(name, T) \
    using name##2 = Vec<T, 2>;        \
    using name##3 = Vec<T, 3>;        \
    using name##4 = Vec<T, 4>;        \
    using name##8 = Vec<T, 8>;        \
    using name##16 = Vec<T, 16>

CLAVE_VECTOR_ALIASES(char, std::int8_t);
CLAVE_VECTOR_ALIASES(uchar, std::uint8_t);
CLAVE_VECTOR_ALIASES(short, std::int16_t);
CLAVE_VECTOR_ALIASES(ushort, std::uint16_t);
CLAVE_VECTOR_ALIASES(int, std::int32_t);
CLAVE_VECTOR_ALIASES(uint, std::uint32_t);
CLAVE_VECTOR_ALIASES(long, std::int64_t);
CLAVE_VECTOR_ALIASES(ulong, std::uint64_t);
CLAVE_VECTOR_ALIASES(float, float);
CLAVE_VECTOR_ALIASES(double, double);

#undef CLAVE_VECTOR_ALIASES

}  // namespace clave
