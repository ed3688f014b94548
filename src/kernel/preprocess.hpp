#pragma once

// No driver hands out the preprocessor's output, so it is made again here.

#include <clave/device.hpp>

#include "kernel/source.hpp"

#include <optional>
#include <string>

namespace clave::detail {

/// The main source and then each header, without comments.
std::string whole_text(const Source& source);

/// The source with each header in its place, as they were at the build; nothing if they cannot be followed.
std::optional<std::string> inlined_text(const Source& source);

/// The text as the compiler sees it; a source with conditions takes a build. Where the headers or the macros
/// cannot be followed, only the main source's conditions are applied, and the headers come after it as they
/// are.
std::string preprocessed_text(const Device& device, const Source& source);

}  // namespace clave::detail
