#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <utility>

namespace clave::detail {

/// A signed 128-bit integer that wraps, since 32-bit compilers have none. It is for rare work, and is slow.
/// No library serves: Abseil's must be compiled for the 32-bit DLL, which takes only headers, and Boost's
/// keeps a sign beside its magnitude, so that it does not wrap as the checks for overflow need.
class Int128 {
public:
    template <std::integral I>
    constexpr Int128(I value) : Int128(std::cmp_less(value, 0) ? -1 : 0, static_cast<std::uint64_t>(value)) {}
    /// From a whole number of -2^63 to 2^64.
    explicit Int128(long double whole)
        : high_(static_cast<std::int64_t>(std::floor(whole * 0x1p-64L))),
          low_(static_cast<std::uint64_t>(whole - static_cast<long double>(high_) * 0x1p64L)) {}

    template <std::integral I>
    explicit constexpr operator I() const {
        return static_cast<I>(low_);
    }
    /// Rounds once, unless `F` has 63 bits or more; it is then exact up to 2^64.
    template <std::floating_point F>
    explicit operator F() const {
        const Int128 size = magnitude();
        const int dropped = 64 - std::countl_zero(size.high_bits());
        const Int128 kept = size >> dropped;
        const F rounded =
            std::ldexp(static_cast<F>(kept.low_ | ((kept << dropped) != size ? 1 : 0)), dropped);
        return high_ < 0 ? -rounded : rounded;
    }

    friend constexpr auto operator<=>(const Int128&, const Int128&) = default;
    friend constexpr Int128 operator&(Int128 a, Int128 b) { return {a.high_ & b.high_, a.low_ & b.low_}; }
    friend constexpr Int128 operator|(Int128 a, Int128 b) { return {a.high_ | b.high_, a.low_ | b.low_}; }
    friend constexpr Int128 operator^(Int128 a, Int128 b) { return {a.high_ ^ b.high_, a.low_ ^ b.low_}; }

    friend constexpr Int128 operator+(Int128 a, Int128 b) {
        const std::uint64_t low = a.low_ + b.low_;
        return {static_cast<std::int64_t>(a.high_bits() + b.high_bits() + (low < a.low_ ? 1 : 0)), low};
    }
    friend constexpr Int128 operator-(Int128 a, Int128 b) { return a + (b ^ -1) + 1; }
    friend constexpr Int128 operator*(Int128 a, Int128 b) {
        Int128 product = 0;
        for (int bit = 0; bit < 128; ++bit) product = product + (b.has_bit(bit) ? a << bit : 0);
        return product;
    }
    /// These two round towards zero.
    friend constexpr Int128 operator/(Int128 a, Int128 b) {
        const Int128 divisor = b.magnitude();
        Int128 rest = a.magnitude();
        Int128 quotient = 0;
        for (int bit = 127; bit >= 0; --bit) {
            // The least number is its own magnitude, so both are taken as unsigned.
            const Int128 top = bit == 0 ? rest : (rest >> bit) & ((Int128(1) << (128 - bit)) - 1);
            if (std::pair(top.high_bits(), top.low_) < std::pair(divisor.high_bits(), divisor.low_)) continue;
            rest = rest - (divisor << bit);
            quotient = quotient | Int128(1) << bit;
        }
        return (a < 0) == (b < 0) ? quotient : 0 - quotient;
    }
    friend constexpr Int128 operator%(Int128 a, Int128 b) { return a - a / b * b; }

    /// These two shift by 0 to 127.
    friend constexpr Int128 operator<<(Int128 a, int bits) {
        if (bits >= 64) return {static_cast<std::int64_t>(a.low_ << (bits - 64)), 0};
        return {a.high_ << bits | static_cast<std::int64_t>(a.low_ >> 1 >> (63 - bits)), a.low_ << bits};
    }
    friend constexpr Int128 operator>>(Int128 a, int bits) {
        if (bits >= 64) return a.high_ >> (bits - 64);
        return {a.high_ >> bits, a.low_ >> bits | a.high_bits() << 1 << (63 - bits)};
    }

private:
    constexpr Int128(std::int64_t high, std::uint64_t low) : high_(high), low_(low) {}
    constexpr std::uint64_t high_bits() const { return static_cast<std::uint64_t>(high_); }
    constexpr bool has_bit(int bit) const { return ((*this >> bit).low_ & 1) != 0; }
    constexpr Int128 magnitude() const { return high_ < 0 ? 0 - *this : *this; }

    std::int64_t high_;
    std::uint64_t low_;
};

}  // namespace clave::detail
