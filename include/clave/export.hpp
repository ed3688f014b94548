#pragma once

/// Marks what the shared library exports; every other symbol is hidden. The Windows DLL exports only C.
#ifdef _WIN32
#define CLAVE_API
#else
#define CLAVE_API __attribute__((visibility("default")))
#endif

namespace clave::detail {

/// The library's door to the private parts of its public classes.
struct Access;

}  // namespace clave::detail
