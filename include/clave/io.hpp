#pragma once

#include <clave/array.hpp>
#include <clave/mat4.hpp>

#include <string>

namespace clave {

/// Reads a .npy file, keeping its element type and shape. A structured array gives structs with its fields.
/// Also reads a Matrix Market .mtx file in array format.
CLAVE_API AnyArray load(const Device& device, const std::string& path);

/// Writes a .npy file by rename, so that a failure leaves an older file whole.
CLAVE_API void save(const std::string& path, const AnyExpr& value);

/// Moves the vertices of a .obj, .ply or .stl mesh or an (n, 3) .npy array and writes the same format, by
/// rename. Normals follow, a mirror keeps faces pointing outward, and every other byte of a mesh stays.
CLAVE_API void transform_file(const Device& device, const Mat4d& matrix, const std::string& input,
                              const std::string& output);

}  // namespace clave
