#pragma once

#include <version>

// Strings and containers cross into the library, so both sides must lay them out alike. A mismatch would
// often link and then crash. The build sets the library's value where it is not the usual one.
#ifndef CLAVE_LIBRARY_STD_ABI
#define CLAVE_LIBRARY_STD_ABI 0
#endif
#if defined(_GLIBCXX_DEBUG) && defined(__GLIBCXX__)
#define CLAVE_STD_ABI (_GLIBCXX_USE_CXX11_ABI ? 1 : 3)
#elif defined(__GLIBCXX__)
#define CLAVE_STD_ABI (_GLIBCXX_USE_CXX11_ABI ? 0 : 2)
#else
#define CLAVE_STD_ABI 4
#endif
#if CLAVE_STD_ABI != CLAVE_LIBRARY_STD_ABI
#error This program and Clave differ in _GLIBCXX_DEBUG, _GLIBCXX_USE_CXX11_ABI or -stdlib. \
Build Clave with the same flags in CMAKE_CXX_FLAGS, or use <clave/clave.h>. _GLIBCXX_ASSERTIONS needs neither.
#endif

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
