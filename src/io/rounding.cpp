#include "io/rounding.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

using FloatLimits = std::numeric_limits<float>;

constexpr double unit_roundoff = FloatLimits::epsilon() / 2;

/// A shape that was as coarse already may lose this factor more.
constexpr double free_loss = 16;

}  // namespace

void RoundingCheck::Box::add(const double* xyz) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], xyz[axis]);
        high[axis] = std::max(high[axis], xyz[axis]);
    }
}

void RoundingCheck::Box::add(const Box& other) {
    add(other.low.data());
    add(other.high.data());
}

double RoundingCheck::Box::size() const {
    return std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
}

double RoundingCheck::Box::reach() const {
    return std::max({-low[0], -low[1], -low[2], high[0], high[1], high[2]});
}

// Points on a surface lie about size / sqrt(count) apart, and may move by a hundredth of that.
RoundingCheck::RoundingCheck(std::uint64_t count)
    : tolerance_(std::min(0.01 / std::sqrt(static_cast<double>(count + 1)), 0x1p-13)) {}

// A wide survey may be dense in places. Only such coordinates are large enough to meet the limit in units.
double RoundingCheck::allowed_error(double size) const {
    return std::max(std::min(tolerance_ * size, 0.01), free_loss * unit_roundoff * size);
}

void RoundingCheck::add(const Batch& batch, std::size_t begin, std::size_t end,
                        const std::array<ScalarType, 3>& types) {
    if (is_safe_ || std::count(types.begin(), types.end(), ScalarType::float32) == 0) return;
    constexpr std::size_t stretch = 1024;
    for (std::size_t first = begin; first < end && !is_safe_; first += stretch) {
        Box before;
        Box after;
        double worst = 0;
        for (std::size_t i = first; i < std::min(first + stretch, end); ++i) {
            const double* const moved = &batch.after[4 * i];
            if (!std::isfinite(moved[0] + moved[1] + moved[2])) continue;
            before.add(&batch.before[3 * i]);
            after.add(moved);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                if (types[axis] == ScalarType::float32)
                    worst = std::max(worst, std::abs(moved[axis] - static_cast<float>(moved[axis])));
            }
        }
        if (after.size() < 0) continue;
        const std::scoped_lock lock(mutex_);
        before_.add(before);
        after_.add(after);
        worst_error_ = std::max(worst_error_, worst);
        // A later point that lies further out adds as much to the size, so most files need no further look.
        const double size = after_.size();
        is_safe_ = is_safe_ || (size > 0 && unit_roundoff * (after_.reach() + FloatLimits::min()) <=
                                                (1 - 1 / free_loss) * allowed_error(size));
    }
}

void RoundingCheck::finish(const std::string& path) const {
    const double size = after_.size();
    if (is_safe_ || size <= 0) return;
    const double own_coarseness = unit_roundoff * before_.reach() / before_.size();
    if (worst_error_ <= std::max(allowed_error(size), free_loss * own_coarseness * size)) return;
    fail<FileError>(
        "'{}' has float32 coordinates, and as far out as {:.7g} those would move its points by up to {:.2g}, "
        "in a "
        "shape {:.3g} across; keep it near the origin, or save it as text or with float64 coordinates first",
        path, after_.reach(), worst_error_, size);
}

}  // namespace clave::detail
