#pragma once

#include <string>

namespace clave::detail {

/// The extension that names the format: `.csv` for x.CSV.gz too. A bare x.gz is `.txt`.
std::string format_of(const std::string& path);

/// Refuses a name whose ending `save` has no format for.
void require_array_name(const std::string& path);

}  // namespace clave::detail
