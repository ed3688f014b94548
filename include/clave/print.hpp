#pragma once

#include <clave/any_expr.hpp>
#include <clave/expr.hpp>

#include <iosfwd>

namespace clave {

namespace detail {
CLAVE_API std::ostream& print_items(std::ostream& stream, const AnyExpr& value);
}

/// Prints an array, a view or an expression in nested brackets, as NumPy does. Of more than 1,000 items, it
/// reads and shows only the three at each end of each axis.
template <class X>
requires Operand<X> || std::is_same_v<X, AnyArray> || std::is_same_v<X, AnyView> || std::is_same_v<X, AnyExpr>
    std::ostream& operator<<(std::ostream& stream, const X& value) {
    return detail::print_items(stream, value);
}

}  // namespace clave
