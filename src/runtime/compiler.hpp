#pragma once

#include "runtime/cl.hpp"

#include <string>

namespace clave::detail {

class Context;

/// Goes before source of Clave's own, since drivers print a count of warnings to standard error.
/// The flag -w will not do: after it, NVIDIA gives no warnings for the user's builds either.
inline constexpr const char* no_warnings = "#pragma clang diagnostic ignored \"-Weverything\"\n";

struct Compiled {
    ProgramHandle program;  ///< null if the compiler refused the source
    std::string log;
};

/// Compiles for the context's device. `options` must name the standard.
Compiled compile(Context& context, const std::string& source, const std::string& options);

/// Compiles one of Clave's own kernels after the prelude; a refusal is the driver's fault or ours.
ProgramHandle compile_builtin(Context& context, const std::string& source);

}  // namespace clave::detail
