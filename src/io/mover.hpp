#pragma once

#include <clave/device.hpp>
#include <clave/dtype.hpp>
#include <clave/mat4.hpp>

#include "core/meter.hpp"

#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <new>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace clave::detail {

/// What three numbers of a file stand for.
enum class Quantity { point, normal };

/// Memory that starts on a page, which a device that shares the host's can take whole and without a copy.
template <class T>
struct PageAllocator {
    using value_type = T;
    static constexpr std::align_val_t page{4096};

    T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), page)); }
    void deallocate(T* items, std::size_t /*count*/) { ::operator delete(items, page); }
    bool operator==(const PageAllocator&) const = default;
};

/// Points or normals on their way through the device. Reusing a batch reuses its memory.
struct Batch {
    /// How many to gather before moving them: enough to pay for a launch, few enough to stay in the cache.
    static constexpr std::size_t full = 1 << 16;

    std::vector<double, PageAllocator<double>> before;  ///< xyz
    std::vector<double, PageAllocator<double>> after;   ///< xyz and a number to skip

    std::size_t size() const { return before.size() / 3; }
};

/// What a matrix does to the points, normals and faces of any format. Threads may share one.
class Mover {
public:
    Mover(Device device, const Mat4d& matrix, Meter meter = {});

    const Device& device() const { return device_; }
    const Mat4d& matrix() const { return matrix_; }
    /// Counts the bytes of the file.
    const Meter& meter() const { return meter_; }
    /// Whether faces must be reversed to keep pointing outward.
    bool mirrors() const { return mirrors_; }
    bool turns_normals() const { return has_perspective_ || turn_ != Mat4d(); }
    bool keeps_lengths() const;

    /// Divides by w. Results that are not finite are left for `settle_points`.
    void move_points(Batch& batch) const;
    /// Each keeps its length. One that is zero or not finite stays as it is.
    void turn_normals(Batch& batch) const;

private:
    void multiply(const Mat4d& matrix, Batch& batch) const;

    Device device_;
    Meter meter_;
    Mat4d matrix_;
    Mat4d turn_;
    bool mirrors_;
    bool has_perspective_;
};

/// Makes NaN of these moved points where they were not finite before, and refuses one that was. `name` says
/// which point of the file an index is.
void settle_points(Batch& batch, std::size_t begin, std::size_t end,
                   const std::function<std::string(std::size_t)>& name);

/// Where a corner of a reversed face comes from, and goes to. The first stays first, so that a polygon splits
/// into the same triangles.
constexpr std::size_t mirrored_corner(std::size_t corner, std::size_t corners) {
    return corner == 0 ? 0 : corners - corner;
}

/// A result in the type that the file stores, or nothing if that cannot hold it. A normal is only a
/// direction, so it may round to a whole number; a point may not.
template <class T>
std::optional<T> stored_as(double value, Quantity quantity) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
        if (std::abs(value) > Limits::max() && std::isfinite(value)) return std::nullopt;
        return static_cast<T>(value) + T{0};  // never -0
    } else {
        const double whole = std::round(value);
        const bool is_near = quantity == Quantity::normal || std::abs(value - whole) < 1e-6;
        const bool fits =
            whole >= static_cast<double>(Limits::min()) && whole < std::ldexp(1, Limits::digits);
        return is_near && fits ? std::optional(static_cast<T>(whole)) : std::nullopt;
    }
}

/// Reports that `stored_as` gave nothing for a number at this place in a file.
[[noreturn]] void refuse_to_store(const std::string& place, double value, ScalarType type);

}  // namespace clave::detail
