#pragma once

#include <clave/io.hpp>

#include <string>
#include <vector>

namespace clave::detail {

/// The array that `options.columns` names, or else the only one.
AnyArray load_npz(const Device& device, const std::string& path, const LoadOptions& options);

void save_npz(const std::string& path, std::vector<std::string> names, const std::vector<AnyView>& arrays);

}  // namespace clave::detail
