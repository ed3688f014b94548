#pragma once

#include <clave/any_expr.hpp>
#include <clave/expr.hpp>

#include <iosfwd>

namespace clave {

/// Writes the items in nested brackets, as NumPy does. Of more than 1,000, it reads and shows only the three
/// at each end of each axis.
CLAVE_API std::ostream& print(std::ostream& stream, const AnyExpr& value);

/// Prints an array, a view or an expression, typed or not.
template <class X>
requires Operand<X> || std::is_same_v<X, AnyArray> || std::is_same_v<X, AnyView> || std::is_same_v<X, AnyExpr>
    std::ostream& operator<<(std::ostream& stream, const X& value) {
    return print(stream, value);
}

}  // namespace clave
