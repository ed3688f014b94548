#pragma once

// The name `std::complex`. Its header would make every program take a tenth longer to compile, and one that
// has complex items includes that itself. Only libstdc++ is known to allow this declaration.

#include <version>

#if defined(__GLIBCXX__) && !_GLIBCXX_INLINE_VERSION
namespace std {  // NOLINT(bugprone-std-namespace-modification)
template <class>
class complex;
}
#else
#include <complex>
#endif
