#pragma once

#include "core/file.hpp"
#include "io/mover.hpp"

#include <string>

namespace clave::detail {

// Each writes its input to `output` with points and normals moved and, under a mirror, faces reversed.

void transform_npy(const Mover& mover, InputFile& input, const std::string& output);
void transform_obj(const Mover& mover, InputFile& input, const std::string& output);
void transform_ply(const Mover& mover, InputFile& input, const std::string& output);
void transform_stl(const Mover& mover, InputFile& input, const std::string& output);

}  // namespace clave::detail
