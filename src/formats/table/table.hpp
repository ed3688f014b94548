#pragma once

#include <clave/io.hpp>

#include <string>

namespace clave::detail {

/// With `joined`, the one name in `options.columns` may be several, between commas.
AnyArray load_table(const Device& device, const std::string& path, const LoadOptions& options, bool joined);

void save_table(const std::string& path, const AnyView& items, char separator);

}  // namespace clave::detail
