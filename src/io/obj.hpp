#pragma once

#include "core/file.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// The numbers of a Wavefront OBJ file that a transform changes, packed xyz in file order.
struct ObjGeometry {
    std::vector<double> positions;
    std::vector<double> normals;
};

ObjGeometry read_obj(std::string_view text, const std::string& path);

/// Writes `text` again with these numbers in place of those that differ, and every other byte as it was.
/// With `flip_faces`, each face's corners run the other way.
void write_obj(std::string_view text, const ObjGeometry& geometry, bool flip_faces, OutputFile& file);

}  // namespace clave::detail
