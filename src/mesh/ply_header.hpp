#pragma once

#include <clave/dtype.hpp>

#include "core/file.hpp"

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clave::detail {

struct PlyProperty {
    std::string name;  ///< in lower case
    ScalarType type;
    std::optional<ScalarType> length_type;  ///< a list has one
    std::size_t line;
};

struct PlyElement {
    std::string name;  ///< in lower case
    std::uint64_t count;
    std::size_t line;
    std::vector<PlyProperty> properties;
};

struct PlyHeader {
    std::optional<std::endian> order;  ///< text has none
    std::vector<PlyElement> elements;
    std::size_t size = 0;
};

/// Reads the header without moving on in the file, and refuses counts that the rest is too short for.
PlyHeader read_ply_header(const InputFile& file);

}  // namespace clave::detail
