#pragma once

#include "runtime/cl.hpp"

#include <string>

namespace clave::detail {

class Context;

struct Compiled {
    ProgramHandle program;  ///< null if the compiler refused the source
    std::string log;
};

/// Compiles for the context's device. `options` must name the standard.
Compiled compile(Context& context, const std::string& source, const std::string& options);

/// Compiles one of Clave's own kernels after the prelude; a refusal is the driver's fault or ours.
ProgramHandle compile_builtin(Context& context, const std::string& source);

}  // namespace clave::detail
