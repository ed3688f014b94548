#pragma once

#include <clave/any_array.hpp>

#include <string>

namespace clave::detail {

/// A Matrix Market file in array format: `int64`, or the widest float that the device has.
AnyArray load_dense_mtx(const Device& device, const std::string& path);

}  // namespace clave::detail
