#include <clave/mat4.hpp>

#include "core/fail.hpp"
#include "ops/geometry/inverse.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <string>

namespace clave {
namespace {

using detail::fail;
using detail::Xyz;

std::string text(const Xyz& v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); }

double length(const Xyz& v) { return std::hypot(v.x, v.y, v.z); }

bool has_direction(const Xyz& v) { return length(v) > 0 && std::isfinite(length(v)); }

Xyz unit(const Xyz& v) {
    const double size = length(v);
    return {v.x / size, v.y / size, v.z / size};
}

double dot(const Xyz& a, const Xyz& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

Xyz cross(const Xyz& a, const Xyz& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
bool is_finite(const BasicMat4<T>& matrix) {
    for (int i = 0; i < 16; ++i) {
        if (!std::isfinite(matrix(i / 4, i % 4))) return false;
    }
    return true;
}

/// Rounds a result to `T`, in which it must be finite. `refuse` throws, given the reason.
template <class T, class Wide>
BasicMat4<T> rounded(const BasicMat4<Wide>& exact, const auto& refuse) {
    const BasicMat4<T> matrix(exact);
    if (!is_finite(matrix)) refuse(fmt::format("the result is not finite in float{}", 8 * sizeof(T)));
    return matrix;
}

}  // namespace

void detail::require_mat4_count(const char* what, std::size_t wanted, std::size_t given) {
    if (given != wanted) fail("Mat4: a 4x4 matrix has {} {}, not {}", wanted, what, given);
}

void detail::require_mat4_pointer(const void* numbers) {
    if (numbers == nullptr) fail("Mat4: the pointer to its 16 numbers is null");
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::translate(Xyz offset) {
    const auto refuse = [&](std::string_view why) { fail("Mat4::translate: by {}: {}", text(offset), why); };
    const auto [x, y, z] = offset;
    return rounded<T>(Mat4d::from_rows({{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}, {0, 0, 0, 1}}), refuse);
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::scale(Xyz factors) {
    const auto refuse = [&](std::string_view why) { fail("Mat4::scale: by {}: {}", text(factors), why); };
    const auto [x, y, z] = factors;
    return rounded<T>(Mat4d::from_rows({{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}, {0, 0, 0, 1}}), refuse);
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::rotate(double radians, Xyz axis) {
    const auto refuse = [&](std::string_view why) {
        fail("Mat4::rotate: {} radians about {}: {}", radians, text(axis), why);
    };
    if (!has_direction(axis)) refuse("the axis must be finite and not zero");
    const auto [x, y, z] = unit(axis);
    const double s = std::sin(radians);
    const double c = std::cos(radians);
    const double t = 1 - c;
    // This form of the diagonal leaves a coordinate axis exactly where it is.
    return rounded<T>(Mat4d::from_rows({{x * x + c * (1 - x * x), t * x * y - s * z, t * x * z + s * y, 0},
                                        {t * x * y + s * z, y * y + c * (1 - y * y), t * y * z - s * x, 0},
                                        {t * x * z - s * y, t * y * z + s * x, z * z + c * (1 - z * z), 0},
                                        {0, 0, 0, 1}}),
                      refuse);
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::look_at(Xyz eye, Xyz target, Xyz up) {
    const auto refuse = [&](std::string_view why) {
        fail("Mat4::look_at: eye {}, target {}, up {}: {}", text(eye), text(target), text(up), why);
    };
    const Xyz away{eye.x - target.x, eye.y - target.y, eye.z - target.z};
    if (!has_direction(away)) refuse("the eye and the target must be finite and apart");
    if (!has_direction(up)) refuse("up must be finite and not zero");
    const Xyz z = unit(away);
    const Xyz side = cross(unit(up), z);
    // Below this, the side's direction is only the rounding of the arguments.
    const double noise = std::max<double>(std::numeric_limits<T>::epsilon(), 0x1p-50);
    if (length(side) <= noise) refuse("up is parallel to the line of sight");
    const Xyz y = unit(cross(z, side));
    const Xyz x = cross(y, z);
    return rounded<T>(Mat4d::from_rows({{x.x, x.y, x.z, -dot(x, eye)},
                                        {y.x, y.y, y.z, -dot(y, eye)},
                                        {z.x, z.y, z.z, -dot(z, eye)},
                                        {0, 0, 0, 1}}),
                      refuse);
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::perspective(double fov_y, double aspect, double z_near, double z_far) {
    const auto refuse = [&](std::string_view why) {
        fail("Mat4::perspective: fov_y {}, aspect {}, z_near {}, z_far {}: {}", fov_y, aspect, z_near, z_far,
             why);
    };
    if (!(fov_y > 0 && fov_y < std::numbers::pi)) refuse("fov_y is in radians, between 0 and pi");
    if (!(aspect > 0 && std::isfinite(aspect))) refuse("the aspect must be positive and finite");
    if (!(z_near > 0 && z_far > 0) || z_near == z_far) refuse("z_near and z_far must be positive and differ");
    const double focal = 1 / std::tan(fov_y / 2);
    const double reach = std::isinf(z_far) ? 1 : z_far / (z_far - z_near);
    return rounded<T>(Mat4d::from_rows({{focal / aspect, 0, 0, 0},
                                        {0, focal, 0, 0},
                                        {0, 0, 1 - 2 * reach, -2 * reach * z_near},
                                        {0, 0, -1, 0}}),
                      refuse);
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::orthographic(double left, double right, double bottom, double top, double z_near,
                                        double z_far) {
    const auto refuse = [&](std::string_view why) {
        fail("Mat4::orthographic: left {}, right {}, bottom {}, top {}, z_near {}, z_far {}: {}", left, right,
             bottom, top, z_near, z_far, why);
    };
    const double width = right - left;
    const double height = top - bottom;
    const double depth = z_far - z_near;
    if (width == 0 || height == 0 || depth == 0) {
        refuse(width == 0    ? "the box has no width"
               : height == 0 ? "the box has no height"
                             : "the box has no depth");
    }
    return rounded<T>(Mat4d::from_rows({{2 / width, 0, 0, -(right + left) / width},
                                        {0, 2 / height, 0, -(top + bottom) / height},
                                        {0, 0, -2 / depth, -(z_far + z_near) / depth},
                                        {0, 0, 0, 1}}),
                      refuse);
}

template <std::floating_point T>
BasicMat4<T> BasicMat4<T>::inverse() const {
    const auto refuse = [&](std::string_view why) {
        fail("Mat4::inverse: {}: {}", detail::rows_text(*this, 4), why);
    };
    if (!is_finite(*this)) refuse("the matrix is not finite");
    const auto exact = detail::invert<4, long double>(*this, std::numeric_limits<T>::epsilon());
    if (!exact) refuse("the matrix is singular, to within the rounding of its items");
    return rounded<T>(*exact, refuse);
}

template class BasicMat4<float>;
template class BasicMat4<double>;
template class BasicMat4<long double>;

}  // namespace clave
