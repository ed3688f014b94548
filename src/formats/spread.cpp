#include "formats/spread.hpp"

#include "core/fail.hpp"
#include "formats/advice.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {

void ColumnSpread::add(double value) {
    if (!std::isfinite(value)) return;
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
    if (count_++ != 0) steps_ += std::abs(value - last_);
    last_ = value;
    error_ = std::max(error_, std::abs(value - static_cast<float>(value)));
}

bool ColumnSpread::is_lost() const {
    const double range = most_ - least_;
    // A constant, give or take its last bits, has no spread to lose.
    if (count_ < 2 || range <= std::abs(most_) * 0x1p-48) return false;
    // Half of the range's 24 bits are gone. Or else the steps are, as in a long series of times, and for
    // want of an origin near the values, not of digits.
    const double step = steps_ / static_cast<double>(count_ - 1);
    return error_ > range * 0x1p-12 || (error_ > step * 0x1p-6 && error_ > range * 0x1p-22);
}

void ColumnSpread::refuse(const std::string& place, const LoadOptions& options) const {
    fail<FileError>(
        "{}: the device has no doubles, and float32 would lose the spread of these values, which run from {} "
        "to {} and would move by up to {:.3g}; subtract an origin in the file, use another device, or accept "
        "the loss with {}",
        place, least_, most_, error_, spell_option(options, "real", "float32"));
}

}  // namespace clave::detail
