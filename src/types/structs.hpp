#pragma once

#include <clave/structs.hpp>

#include "core/access.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Starts the name of each field that `opencl_definition` adds to fill a gap.
inline constexpr std::string_view padding_prefix = "clave_padding";

inline constexpr std::size_t largest_described_struct = 1 << 20;
inline constexpr int deepest_struct = 16;

/// The name given with a struct's fields, without its namespace; empty if there was none.
std::string_view struct_name(DType dtype);

/// A struct whose layout is checked, but which has no `fields()`, since their names are not known.
DType with_unnamed_fields(std::size_t bytes, std::vector<Field> fields);

/// Whether a struct has fields, named or not.
inline bool has_layout(DType dtype) { return Access::fields_id(dtype) != 0; }

/// Where two structs of one size part ways, as far as their fields are known; empty if nowhere. `owner` says
/// whose `wanted` is. Names may differ, and `given` may have fields where `wanted` has padding.
std::string layout_difference(DType given, DType wanted, std::string_view owner);

/// Refuses to read one struct as another whose fields lie elsewhere.
void require_same_layout(std::string_view operation, DType given, DType wanted);

}  // namespace clave::detail
