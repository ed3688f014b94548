#pragma once

#include <clave/io.hpp>

#include <string>

namespace clave::detail {

/// A Matrix Market file in array format: `int64`, `uint64` where a value needs it, or `options.real`.
/// One column is a vector.
AnyArray load_dense_mtx(const Device& device, const std::string& path, const LoadOptions& options);

/// A vector becomes one column.
void save_dense_mtx(const std::string& path, const AnyView& items);

}  // namespace clave::detail
