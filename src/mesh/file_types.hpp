#pragma once

#include "core/file.hpp"
#include "mesh/transform.hpp"

#include <string>

namespace clave::detail {

// Each writes its input to `output` with points and normals moved and, under a mirror, faces reversed.

void transform_npy(const MeshTransform& transform, InputFile& input, const std::string& output);
void transform_obj(const MeshTransform& transform, InputFile& input, const std::string& output);
void transform_ply(const MeshTransform& transform, InputFile& input, const std::string& output);
void transform_stl(const MeshTransform& transform, InputFile& input, const std::string& output);

}  // namespace clave::detail
