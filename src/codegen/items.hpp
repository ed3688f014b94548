#pragma once

// How generated code spells, converts and moves the items of each type, for any number of lanes.
//
// A half is held as its bits, in a `ushort`, so that moving it changes nothing. Complex numbers are held as
// a vector of twice their lanes, each real part first, and so have at most 8 lanes.

#include <clave/dtype.hpp>

#include <string>
#include <string_view>

namespace clave::detail {

/// A kernel knows a vector or a struct only by its size.
std::string type_name(DType dtype, int lanes);

/// The integer type of a number's size.
std::string integer_name(DType dtype, bool is_signed, int lanes);

/// The name that a helper file gives its function for a type.
std::string helper_name(std::string_view function, DType dtype, int lanes);

/// A vector with one item in each lane.
std::string splat(DType dtype, int lanes, const std::string& item);

/// What follows a vector to pick one lane, or the even or odd ones.
std::string lane_of(DType dtype, int lane);
std::string every_other_lane(DType dtype, int lanes, int first);

/// These take a pointer to an item. `macro` is STORE or STORE_ANYWHERE.
std::string load_vector(DType dtype, int lanes, const std::string& place);
std::string load_private(DType dtype, int lanes, const std::string& place);
std::string store_vector(std::string_view macro, DType dtype, int lanes, const std::string& value,
                         const std::string& place);

/// A comparison as a bool: a true one is 1 for scalars and -1 for vectors.
std::string as_bool(const std::string& comparison, int lanes);

/// Whether a number could round on its way to `float`, and again to a half.
inline bool rounds_twice(DType from, DType to) {
    return from == ScalarType::float64 ? to.is_half()
                                       : from.is_integer() && from.size() >= 4 && to == ScalarType::bfloat16;
}

/// The operand, which may be named several times, as another type of number.
std::string cast_code(DType from, DType to, const std::string& operand, int lanes);

/// A half as the float that it is computed in, and back. Any other type stays as it is.
std::string widened_code(DType dtype, const std::string& item, int lanes);
std::string rounded_code(DType dtype, const std::string& computed, int lanes);

}  // namespace clave::detail
