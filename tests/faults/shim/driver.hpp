#pragma once

// The driver as the shim passes calls on to it.

#include "runtime/loader.hpp"

namespace clave::shim {

/// The library's list of pointers, of which the shim has a copy of its own.
namespace driver = clave::detail;

/// These two replace some of the pointers with functions that call the old ones.
/// Builds each program once in a process, since a sweep asks for it hundreds of times.
void memoise_programs();
/// Makes any device as unforgiving as a GPU with its own memory, and drops the commands that must not run.
void model_a_strict_device();

/// Call before the program's last reference goes.
void forget_program(const void* object);
void forget_in_model(const void* object);

/// Such a buffer must be released while it is mapped.
void model_as_nvidias(const void* buffer);

}  // namespace clave::shim
