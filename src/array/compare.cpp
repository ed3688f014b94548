#include "array/compare.hpp"

#include <clave/any_array.hpp>
#include <clave/structs.hpp>

#include "core/fail.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

namespace clave {
namespace detail {
namespace {

/// Exact for 64-bit integers too, which a double is not.
long double exact_value(const Number& number) {
    if (number.dtype().is_float() || number.dtype().size() < 8) return number.to_double();
    std::uint64_t bits = 0;
    std::memcpy(&bits, number.data(), sizeof bits);
    return number.dtype().is_signed() ? static_cast<long double>(static_cast<std::int64_t>(bits))
                                      : static_cast<long double>(bits);
}

/// The tolerance is of the modulus. Where a part is not finite, each must be the same.
std::optional<long double> complex_error(const Number& got, const Number& expected,
                                         const Tolerance& tolerance) {
    const std::complex<long double> value = got.to_complex();
    const std::complex<long double> wanted =
        expected.as(got.dtype().scalar()).value_or(expected).to_complex();
    const auto is_same = [](long double a, long double b) {
        return a == b || (std::isnan(a) && std::isnan(b));
    };
    if (is_same(value.real(), wanted.real()) && is_same(value.imag(), wanted.imag())) return std::nullopt;
    const long double error = std::abs(value - wanted);
    if (!std::isfinite(error)) return INFINITY;
    return error <= tolerance.absolute + tolerance.relative * std::abs(wanted) ? std::nullopt
                                                                               : std::optional(error);
}

/// How far apart two numbers are, or nothing if they agree. NaN agrees with NaN.
std::optional<long double> error_of(const Number& got, const Number& expected, const Tolerance& tolerance) {
    if (got.dtype().is_complex() || expected.dtype().is_complex())
        return complex_error(got, expected, tolerance);
    const bool is_float = got.dtype().is_float();
    const long double value = exact_value(got);
    // A float cannot be expected to hold more digits than it has.
    const long double wanted =
        exact_value(is_float ? expected.as(got.dtype().scalar()).value_or(expected) : expected);
    if (value == wanted || (std::isnan(value) && std::isnan(wanted))) return std::nullopt;
    if (!std::isfinite(value) || !std::isfinite(wanted)) return INFINITY;
    const long double error = std::abs(value - wanted);
    const double relative = is_float ? tolerance.relative : tolerance.relative_for_integers;
    return error <= tolerance.absolute + relative * std::abs(wanted) ? std::nullopt : std::optional(error);
}

/// An array as one run of numbers. What is not known of a struct counts as its bytes.
class FlatNumbers {
public:
    explicit FlatNumbers(const AnyView& view)
        : view_(view.is_contiguous() ? view : view.clone().view()), bytes_(view_.map_read()) {
        for (const Field& field : flat_fields(view.dtype())) {
            if (field.dtype.is_number()) numbers_.push_back(field);
            for (std::size_t i = 0; !field.dtype.is_number() && i < field.dtype.size(); ++i)
                numbers_.push_back(
                    {fmt::format("{}[byte {}]", field.name, i), ScalarType::uint8, field.offset + i});
        }
    }

    std::uint64_t per_item() const { return numbers_.size(); }
    std::uint64_t count() const { return view_.size() * per_item(); }
    bool has_bytes_of(const FlatNumbers& other) const {
        return view_.dtype() == other.view_.dtype() && per_item() == other.per_item() &&
               bytes_.size_bytes() == other.bytes_.size_bytes() &&
               (count() == 0 || std::memcmp(bytes_.data(), other.bytes_.data(), bytes_.size_bytes()) == 0);
    }
    Number at(std::uint64_t position) const {
        const Field& number = numbers_[position % per_item()];
        const std::uint64_t offset = position / per_item() * view_.dtype().size() + number.offset;
        return {number.dtype, static_cast<const std::byte*>(bytes_.data()) + offset};
    }
    /// `[3]`, `[1, 2].position.x`.
    std::string place(std::uint64_t position) const {
        std::vector<std::uint64_t> index(view_.shape().begin(), view_.shape().end());
        std::uint64_t item = position / per_item();
        for (std::size_t axis = index.size(); axis-- > 0;)
            item /= std::exchange(index[axis], item % index[axis]);
        const std::string& field = numbers_[position % per_item()].name;
        return fmt::format("{}{}{}", index.empty() ? "" : fmt::format("[{}]", fmt::join(index, ", ")),
                           field.empty() || field.starts_with('[') ? "" : ".", field);
    }

private:
    AnyView view_;
    AnyMapping bytes_;
    std::vector<Field> numbers_;
};

}  // namespace

void require_valid_tolerance(std::string_view operation, const Tolerance& tolerance) {
    for (const double value : {tolerance.relative, tolerance.absolute, tolerance.relative_for_integers}) {
        if (!(value >= 0)) fail("{}: a tolerance is a number from 0 up, not {}", operation, value);
    }
}

}  // namespace detail

std::string describe_differences(std::string_view name, const AnyView& result, const AnyView& expected,
                                 const Tolerance& tolerance) {
    detail::require_valid_tolerance("describe_differences", tolerance);
    const detail::FlatNumbers got(result);
    const detail::FlatNumbers wanted(expected);
    const bool one_for_all = expected.shape().rank() == 0 && expected.dtype().is_number();
    const bool by_shape =
        got.per_item() == wanted.per_item() && result.shape().rank() > 1 && expected.shape().rank() > 1;
    if (!one_for_all && (by_shape ? result.shape() != expected.shape() : got.count() != wanted.count())) {
        return fmt::format("'{}' has shape {}, and the expected value has {}", name, result.shape(),
                           expected.shape());
    }
    if (got.has_bytes_of(wanted)) return {};

    const auto expected_at = [&](std::uint64_t i) { return wanted.at(one_for_all ? 0 : i); };
    std::uint64_t count = 0;
    std::uint64_t first = 0;
    std::uint64_t worst = 0;
    long double largest = -1;
    for (std::uint64_t i = 0; i < got.count(); ++i) {
        const auto error = detail::error_of(got.at(i), expected_at(i), tolerance);
        if (!error) continue;
        if (count++ == 0) first = i;
        if (*error <= largest) continue;
        largest = *error;
        worst = i;
    }
    if (count == 0) return {};
    const auto describe = [&](std::uint64_t i) {
        return fmt::format("{}{} is {}, expected {}", name, got.place(i), got.at(i).to_string(),
                           expected_at(i).to_string());
    };
    return fmt::format("'{}' differs in {} of {} numbers\n  first: {}\n  worst: {} (off by {:.3g})", name,
                       count, got.count(), describe(first), describe(worst), static_cast<double>(largest));
}

}  // namespace clave
