#include "mesh/stored_number.hpp"

#include <clave/number.hpp>

#include "core/fail.hpp"

namespace clave::detail {

void refuse_to_store(const std::string& place, double value, ScalarType type) {
    fail<FileError>(
        "{}: a coordinate becomes {}, which the file's {} cannot hold; save it with {} coordinates", place,
        Number(value), DType(type), DType(type).is_float() ? "float64" : "floating-point");
}

}  // namespace clave::detail
