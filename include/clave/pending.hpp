#pragma once

#include <clave/array.hpp>

#include <utility>

namespace clave {

/// What a product or a reduction along axes gives. As an operand it is an expression, which fuses with what
/// follows. At its first use as an array it is stored, and from then on it is one.
template <Element T>
class Pending : public Array<T> {
public:
    Pending() = default;
    explicit Pending(AnyExpr value) : Array<T>(AnyArray::pending(std::move(value))) {}
    Pending(const Pending& other) : Pending(AnyExpr(other)) {}
    Pending(Pending&&) noexcept = default;
    Pending& operator=(const Pending& other) { return *this = Pending(other); }
    Pending& operator=(Pending&&) noexcept = default;
    using Array<T>::operator=;
    ~Pending() = default;

    /// Runs it into a new array.
    Array<T> eval() const { return Array<T>(*this); }
};

}  // namespace clave
