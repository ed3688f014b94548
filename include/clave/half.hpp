#pragma once

#include <clave/item_types.hpp>  // first, or GCC takes its `bfloat16` for a shadow of the one here

#include <bit>
#include <cstdint>
#include <limits>

namespace clave {

namespace detail {

/// A float of 16 bits, of which so many are its fraction. On the host its arithmetic is that of `float`.
template <int FractionBits>
class Float16 {
public:
    Float16() = default;
    /// Rounds once, to the nearest value, and at a tie to the even one.
    constexpr Float16(double value) noexcept : bits_(rounded(std::bit_cast<std::uint64_t>(value))) {}

    static constexpr Float16 from_bits(std::uint16_t bits) noexcept { return std::bit_cast<Float16>(bits); }
    constexpr std::uint16_t bits() const noexcept { return bits_; }

    /// Exact.
    constexpr operator float() const noexcept {
        const std::uint32_t sign = (bits_ & 0x8000U) << 16;
        const std::uint32_t size = bits_ & 0x7FFFU;
        std::uint32_t wide = size << (23 - FractionBits);
        if constexpr (bias != 127) {
            if (size >> FractionBits == 0) {
                wide = std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
            } else {
                wide += (size >= infinity ? 254U - 2 * bias : 127U - bias) << 23;
            }
        }
        return std::bit_cast<float>(sign | wide);
    }

private:
    friend class std::numeric_limits<Float16>;

    static constexpr int bias = (1 << (14 - FractionBits)) - 1;
    static constexpr std::uint32_t one_step = 1U << FractionBits;  ///< of the exponent
    static constexpr std::uint32_t infinity = 0x8000U - one_step;

    static constexpr std::uint16_t rounded(std::uint64_t wide) noexcept {
        constexpr std::uint64_t leading_one = std::uint64_t{1} << 52;
        const std::uint64_t fraction = wide % leading_one;
        const int field = static_cast<int>(wide >> 52 & 0x7FF);
        const int exponent = field - 1023 + bias;
        std::uint64_t size = 0;
        if (field == 0x7FF && fraction != 0) {
            size = infinity | one_step / 2 | fraction >> (52 - FractionBits);
        } else if (exponent > 2 * bias) {
            size = infinity;
        } else if (exponent >= -FractionBits) {
            const int dropped = 52 - FractionBits + (exponent < 1 ? 1 - exponent : 0);
            const std::uint64_t digits = leading_one | fraction;
            // The leading one, and any carry, add themselves to the exponent.
            size = (digits + (std::uint64_t{1} << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
            if (exponent > 1) size += static_cast<std::uint64_t>(exponent - 1) * one_step;
        }
        return static_cast<std::uint16_t>((wide >> 48 & 0x8000) | size);
    }

    std::uint16_t bits_;
};

}  // namespace detail

/// IEEE 754's binary16, which is NumPy's `float16`. It converts to `float`, and from any real number.
using half = detail::Float16<10>;
/// The upper half of a `float`, with its range and 8 bits of precision. It converts as `half` does.
using bfloat16 = detail::Float16<7>;

}  // namespace clave

template <int FractionBits>  // NOLINTNEXTLINE(bugprone-std-namespace-modification): the type is Clave's own
class std::numeric_limits<clave::detail::Float16<FractionBits>> : public std::numeric_limits<float> {
    using T = clave::detail::Float16<FractionBits>;

public:
    static constexpr bool is_iec559 = FractionBits == 10;
    static constexpr int digits = FractionBits + 1;
    static constexpr int digits10 = FractionBits * 3 / 10;
    static constexpr int max_digits10 = digits10 + 2;
    static constexpr int min_exponent = 2 - T::bias;
    static constexpr int max_exponent = T::bias + 1;
    static constexpr int min_exponent10 = (1 - T::bias) * 3 / 10;
    static constexpr int max_exponent10 = max_exponent * 3 / 10;

    static constexpr T min() noexcept { return T::from_bits(T::one_step); }
    static constexpr T max() noexcept { return T::from_bits(T::infinity - 1); }
    static constexpr T lowest() noexcept { return -max(); }
    static constexpr T epsilon() noexcept { return 1.0 / T::one_step; }
    static constexpr T round_error() noexcept { return 0.5; }
    static constexpr T denorm_min() noexcept { return T::from_bits(1); }
    static constexpr T infinity() noexcept { return T::from_bits(T::infinity); }
    static constexpr T quiet_NaN() noexcept { return T::from_bits(T::infinity | T::one_step / 2); }
    static constexpr T signaling_NaN() noexcept { return T::from_bits(T::infinity | T::one_step / 4); }
};
