#pragma once

// Checks that several families of operations share.

#include <clave/function.hpp>

#include <optional>
#include <string_view>

namespace clave::detail {

/// Refuses a plain number, which has no device.
void require_array(std::string_view operation, const AnyExpr& operand);

/// The device of an operand; refuses a plain number. `role` is the operand's name.
Device device_of(std::string_view operation, const AnyExpr& operand, std::string_view role);

/// Refuses items that are vectors or structs. `other_way` ends the advice.
void require_numbers(std::string_view operation, const AnyExpr& operand, std::string_view other_way = {});

/// Refuses an output that cannot take a result of this type on this device.
void require_fit(std::string_view operation, const AnyView& target, const Device& device, DType dtype);

/// The same, and begins the write.
void require_target(std::string_view operation, const AnyView& target, const Device& device, DType dtype);

/// Refuses an output that has not a result's device, type and shape.
void require_output(std::string_view operation, const AnyView& target, const Device& device, DType dtype,
                    const Shape& shape);

/// Refuses a function that does not take two values of the type that it gives.
const UserFunction& binary_function(std::string_view operation, const AnyFunction& combine);

/// `value`, rounded if it is a `PromotedDouble` that meets floats.
AnyExpr meeting(const AnyExpr& value, const AnyExpr& other);

/// The type of a matrix product: NumPy's, but that of a `float32` or `complex64` output that both factors
/// widen to, unless both are integers.
DType product_type(std::string_view operation, const AnyExpr& a, const AnyExpr& b, const AnyView* output);

/// Refuses items that this device's driver would spoil as a scan or a reduction combines them.
void require_combinable(std::string_view operation, const Device& device, DType dtype);

/// The row-major position of the first item that is not zero. It waits for the device.
std::optional<std::uint64_t> first_true(const AnyExpr& mask);

struct Offender {
    std::uint64_t position = 0;  ///< row-major
    Number value;
};

/// The first integer that is below `least`, which is at most 0, or not below `end`. Only errors need it.
std::optional<Offender> first_outside(const AnyExpr& integers, std::int64_t least, std::int64_t end);

/// Refuses the first index that does not pick one of `length` rows.
void require_inside(std::string_view operation, const AnyExpr& indices, std::uint64_t length);

}  // namespace clave::detail
