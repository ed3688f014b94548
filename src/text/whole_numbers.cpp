#include "text/whole_numbers.hpp"

#include <algorithm>
#include <cstring>

namespace clave::detail {
namespace {

bool is_int64(Int128 value) { return value >= INT64_MIN && value <= INT64_MAX; }

Whole checked_product(Int128 a, Int128 b) {
    const Int128 result = a * b;
    if (a == 0 || b == 0) return result;
    return result / a == b && result / b == a ? std::optional(result) : std::nullopt;
}

Whole power(Int128 base, Int128 exponent) {
    if (exponent < 0) return std::nullopt;
    Whole result = 1;
    // Past 128, only the exponent's parity matters to a base whose power fits.
    for (auto left = static_cast<int>(std::min(exponent, 128 + exponent % 2)); left > 0 && result; --left)
        result = checked_product(*result, base);
    return result;
}

Whole compute(std::string_view name, Int128 a, Int128 b) {
    if (name == "pow" || name == "power") return power(a, b);
    if (name == "add" && (a + b < a) == (b < 0)) return a + b;
    if (name == "subtract" && (a - b > a) == (b < 0)) return a - b;
    if (name == "multiply") return checked_product(a, b);
    if (name == "left_shift" && b >= 0 && b < 127)
        return checked_product(a, Int128{1} << static_cast<int>(b));
    if (name == "right_shift" && b >= 0) return a >> static_cast<int>(std::min<Int128>(b, 127));
    if (name == "bitwise_and") return a & b;
    if (name == "bitwise_or") return a | b;
    if (name == "bitwise_xor") return a ^ b;
    if (b <= 0) return std::nullopt;
    if (name == "remainder") return a % b + (a % b < 0 ? b : 0);
    return name == "floor_divide" ? std::optional(a / b - (a % b < 0 ? 1 : 0)) : std::nullopt;
}

}  // namespace

Whole whole_of(const Number& number) {
    if (!number.dtype().is_integer()) return std::nullopt;
    const std::optional<Number> as_signed = number.as(ScalarType::int64);
    std::uint64_t bits = 0;
    std::memcpy(&bits, as_signed.value_or(number).data(), sizeof bits);
    return as_signed ? Int128{static_cast<std::int64_t>(bits)} : Int128{bits};
}

Number number_of(Int128 whole) {
    if (is_int64(whole)) return static_cast<std::int64_t>(whole);
    return (whole >> 64) == 0 ? Number(static_cast<std::uint64_t>(whole))
                              : Number(static_cast<double>(whole));
}

Whole whole_arithmetic(std::string_view name, std::span<const Whole> values) {
    const bool negates = name == "negative" && values.size() == 1;
    if (!negates && values.size() != 2) return std::nullopt;
    const Whole a = negates ? Int128{0} : values.front();
    const Whole b = values.back();
    if (!a || !b || (is_int64(*a) && is_int64(*b) && !name.starts_with("pow") && name != "left_shift"))
        return std::nullopt;
    return compute(negates ? "subtract" : name, *a, *b);
}

}  // namespace clave::detail
