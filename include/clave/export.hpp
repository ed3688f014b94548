#pragma once

/// Marks what the shared library exports; every other symbol is hidden.
#define CLAVE_API __attribute__((visibility("default")))

namespace clave::detail {

/// The library's door to the private parts of its public classes.
struct Access;

}  // namespace clave::detail
