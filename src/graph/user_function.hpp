#pragma once

#include <clave/dtype.hpp>

#include <string>
#include <vector>

namespace clave::detail {

/// A function in a user's own OpenCL C.
struct UserFunction {
    std::string source;
    std::string name;
    DType result;
    std::vector<DType> parameters;
    std::vector<std::string> macros;  ///< that the source defines or undefines
    std::string id;                   ///< a digest of all this

    /// The declarations of the structs that it takes and gives.
    std::string struct_definitions() const;
    /// `float soft(float, int)`.
    std::string prototype() const;
};

/// The name under which a kernel calls a function on so many lanes.
std::string wrapper_name(const UserFunction& function, int lanes);

/// The functions' sources, each once, and a wrapper for single items and for `lanes` that speaks the kernel's
/// types.
std::string function_definitions(const std::vector<const UserFunction*>& functions, int lanes);

}  // namespace clave::detail
