#pragma once

#include <clave/dtype.hpp>

#include <complex>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace clave {

/// One bool, integer, float or complex number on the host, with its type. It starts as the `int32` 0.
class CLAVE_API Number {
public:
    Number() = default;
    template <detail::NumberType T>
    Number(T value) noexcept : type_(detail::scalar_of<T>) {
        std::memcpy(bits_, &value, sizeof value);
    }
    /// The number of this type that is stored at `bytes`.
    Number(DType type, const void* bytes);

    DType dtype() const noexcept { return type_; }
    /// Its `dtype().size()` bytes.
    const void* data() const noexcept {
        if (is_variable()) pin();
        return bits_;
    }
    /// The nearest double. NaN for a complex number whose imaginary part is not zero.
    double to_double() const noexcept;
    /// The nearest complex number of doubles.
    std::complex<double> to_complex() const noexcept;
    /// The same value in another type, as a launch passes it: a float or a complex number may round.
    /// Nothing if it would not keep its value.
    std::optional<Number> as(ScalarType type) const;
    /// The fewest digits that read back exactly, in any locale.
    std::string to_string() const;
    /// Whether it stands for a `Variable` of a function that is being traced.
    bool is_variable() const noexcept { return variable_ != 0; }

private:
    friend struct detail::Access;
    /// Tells the trace that its work depends on this value.
    void pin() const noexcept;

    ScalarType type_ = ScalarType::int32;
    std::uint32_t variable_ = 0;
    std::uint64_t bits_[2] = {};
};

namespace detail {

using NumberRule = std::optional<Number> (*)(const Number& a, const Number& b);

/// Applies a rule. If it takes a variable it gives one, and each replay applies it again.
CLAVE_API std::optional<Number> derive(NumberRule rule, const Number& a, const Number& b);

}  // namespace detail
}  // namespace clave
