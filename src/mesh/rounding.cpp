#include "mesh/rounding.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

constexpr double float_epsilon = std::numeric_limits<float>::epsilon();

/// In the file's units, which for a survey are metres. A wide one may be dense in places.
constexpr double largest_loss = 0.01;

constexpr std::size_t stretch_points = 1024;

}  // namespace

// Only a coordinate that is mostly translation has a loss, so the translation bounds that.
bool RoundingCheck::needs_every_point(const MeshTransform& transform) {
    const Mat4d& m = transform.matrix();
    const double shift = std::max({std::abs(m(0, 3)), std::abs(m(1, 3)), std::abs(m(2, 3))});
    return m(3, 0) != 0 || m(3, 1) != 0 || m(3, 2) != 0 ||
           float_epsilon * shift > largest_loss * std::abs(m(3, 3));
}

void RoundingCheck::Findings::add(const Findings& other) {
    for (std::size_t i = 0; i < 3; ++i) {
        const auto [low, high, loss] = other.axes[i];
        axes[i] = {std::min(axes[i].low, low), std::max(axes[i].high, high), std::max(axes[i].loss, loss)};
    }
    worst_error = std::max(worst_error, other.worst_error);
    steps += other.steps;
    merged += other.merged;
    has_spoilt_step = has_spoilt_step || other.has_spoilt_step;
}

double RoundingCheck::Findings::size() const {
    return std::max({axes[0].high - axes[0].low, axes[1].high - axes[1].low, axes[2].high - axes[2].low});
}

// Points on a surface lie about size / sqrt(count) apart, and may move by a hundredth of that.
RoundingCheck::RoundingCheck(const MeshTransform& transform, std::uint64_t count)
    : matrix_(transform.matrix()),
      run_(needs_every_point(transform) || count <= sample
               ? stretch_points
               : std::max<std::size_t>(8, stretch_points * sample / count)),
      tolerance_(std::min(0.01 / std::sqrt(static_cast<double>(count + 1)), 0x1p-13)) {}

// One far point stretches the box, but not the steps between the others. Even in a shuffled cloud, the
// shortest of those is about the distance between neighbours.
void RoundingCheck::examine(const VertexBatch& batch, std::size_t point,
                            const std::array<ScalarType, 3>& types, Findings& found) const {
    const double* const before = &batch.before[3 * point];
    const double* const moved = &batch.after[4 * point];
    const double* const previous = point == 0 ? moved : moved - 4;
    if (!std::isfinite(moved[0] + moved[1] + moved[2])) return;
    double step = 0;
    double loss = 0;
    bool merges = true;
    for (int i = 0; i < 3; ++i) {
        const auto stored = [&](double value) -> double {
            return types[i] == ScalarType::float32 ? static_cast<float>(value) : value;
        };
        const double error = std::abs(moved[i] - stored(moved[i]));
        const double terms = std::abs(matrix_(i, 0) * before[0]) + std::abs(matrix_(i, 1) * before[1]) +
                             std::abs(matrix_(i, 2) * before[2]);
        const double lost = error * std::abs(moved[3]) > float_epsilon * terms ? error : 0;
        Axis& axis = found.axes[i];
        axis = {std::min(axis.low, moved[i]), std::max(axis.high, moved[i]), std::max(axis.loss, lost)};
        found.worst_error = std::max(found.worst_error, error);
        loss = std::max(loss, lost);
        step = std::max(step, std::abs(moved[i] - previous[i]));
        merges = merges && stored(moved[i]) == stored(previous[i]);
    }
    if (step == 0) return;
    ++found.steps;
    if (merges) ++found.merged;
    if (loss > largest_loss && loss > step / 100) found.has_spoilt_step = true;
}

void RoundingCheck::add(const VertexBatch& batch, std::size_t begin, std::size_t end,
                        const std::array<ScalarType, 3>& types) {
    if (std::count(types.begin(), types.end(), ScalarType::float32) == 0) return;
    Findings found;
    for (std::size_t first = begin; first < end; first += stretch_points) {
        for (std::size_t i = first; i < std::min(first + run_, end); ++i) examine(batch, i, types, found);
    }
    const std::scoped_lock lock(mutex_);
    all_.add(found);
}

bool RoundingCheck::keeps_shape() const {
    const double size = all_.size();
    if (size <= 0) return true;
    // A mesh may have a few points that differ only by noise, as at the poles of a sphere.
    if (all_.has_spoilt_step || all_.merged > std::max<std::uint64_t>(16, all_.steps / 4)) return false;
    return std::all_of(all_.axes.begin(), all_.axes.end(), [&](const Axis& axis) {
        return axis.loss <=
               std::max(std::min(tolerance_ * size, largest_loss), 0x1p-20 * (axis.high - axis.low));
    });
}

void RoundingCheck::finish(const std::string& path) const {
    if (keeps_shape()) return;
    double reach = 0;
    for (const Axis& axis : all_.axes) reach = std::max({reach, -axis.low, axis.high});
    fail<FileError>(
        "'{}' has float32 coordinates, and as far out as {:.7g} those would move its points by up to {:.2g}, "
        "in a shape {:.3g} across; keep it near the origin and note the offset apart, or have the program "
        "that made it write text or float64 coordinates",
        path, reach, all_.worst_error, all_.size());
}

}  // namespace clave::detail
