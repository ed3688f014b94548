#include <clave/geometry.hpp>
#include <clave/io.hpp>
#include <clave/sources.hpp>

#include "core/fail.hpp"
#include "io/obj.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace clave {
namespace {

using detail::fail;

/// Transforms packed xyz in place, dividing by w.
template <class T>
void transform_points(const Device& device, const Mat4d& matrix, std::span<T> xyz) {
    std::vector<Vec<T, 4>> moved(xyz.size() / 3);
    transform_vertices(device, matrix, std::span<const T>(xyz), std::span(moved));
    for (std::size_t i = 0; i < moved.size(); ++i) {
        const auto [x, y, z, w] = moved[i];
        const auto finite = [&] {
            return std::isfinite(xyz[3 * i]) && std::isfinite(xyz[3 * i + 1]) &&
                   std::isfinite(xyz[3 * i + 2]);
        };
        const bool was_finite = finite();
        xyz[3 * i] = x / w;
        xyz[3 * i + 1] = y / w;
        xyz[3 * i + 2] = z / w;
        if (was_finite && !finite()) {
            fail("transform: the matrix sends vertex {} to infinity{}", i + 1,
                 w == 0 ? ", since its w becomes 0" : "");
        }
    }
}

/// The double that a float's shortest digits stand for, which prints as those digits again.
double as_printed(float value) {
    const std::string digits = Number(value).to_string();
    double result = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), result);
    return result;
}

/// A mesh's numbers go through doubles where the device has them.
void transform_digits(const Device& device, const Mat4d& matrix, std::vector<double>& xyz) {
    if (device.info().has_double) return transform_points(device, matrix, std::span(xyz));
    std::vector<float> narrow(xyz.begin(), xyz.end());
    transform_points(device, matrix, std::span(narrow));
    std::transform(narrow.begin(), narrow.end(), xyz.begin(), as_printed);
}

void require_enough_digits(const Device& device, const std::vector<double>& positions) {
    if (device.info().has_double) return;
    for (const double value : positions) {
        if (as_printed(static_cast<float>(value)) != value) {
            fail(
                "transform: {} cannot compute in float64, and float32 would lose digits of the coordinate "
                "{}; "
                "use another device",
                device.info().name, value);
        }
    }
}

/// The cofactor of an item within the whole matrix.
double cofactor(const Mat4d& m, int row, int column) {
    const auto at = [&](int r, int c) { return m(r + (r >= row ? 1 : 0), c + (c >= column ? 1 : 0)); };
    double minor = 0;
    for (int c = 0; c < 3; ++c) {
        minor +=
            at(0, c) * (at(1, (c + 1) % 3) * at(2, (c + 2) % 3) - at(1, (c + 2) % 3) * at(2, (c + 1) % 3));
    }
    return (row + column) % 2 == 0 ? minor : -minor;
}

double determinant(const Mat4d& m) {
    double sum = 0;
    for (int column = 0; column < 4; ++column) sum += m(3, column) * cofactor(m, 3, column);
    return sum;
}

/// Normals take the inverse transpose. The cofactors are that times the determinant, and exist even for a
/// matrix that flattens the mesh. Each normal keeps its length.
void transform_normals(const Device& device, const Mat4d& matrix, std::vector<double>& normals) {
    if (matrix(3, 0) != 0 || matrix(3, 1) != 0 || matrix(3, 2) != 0) {
        fail(
            "transform: the mesh has normals, which cannot follow a matrix whose last row is not 0 0 0 w; "
            "a translation belongs in the last column");
    }
    const double sign = (determinant(matrix) < 0) != (matrix(3, 3) < 0) ? -1 : 1;
    Mat4d turn;
    double largest = 0;
    for (int i = 0; i < 9; ++i) largest = std::max(largest, std::abs(cofactor(matrix, i / 3, i % 3)));
    if (largest == 0) return;
    for (int i = 0; i < 9; ++i) turn(i / 3, i % 3) = sign * cofactor(matrix, i / 3, i % 3) / largest;

    std::vector<double> turned = normals;
    transform_digits(device, turn, turned);
    const auto length = [](const double* v) { return std::hypot(v[0], v[1], v[2]); };
    for (std::size_t i = 0; i < normals.size(); i += 3) {
        double scale = length(&normals[i]) / length(&turned[i]);
        if (!std::isfinite(scale)) continue;
        if (std::abs(scale - 1) < 1e-15) scale = 1;  // rounding in the lengths must not spoil exact digits
        for (std::size_t k = i; k < i + 3; ++k) normals[k] = scale * turned[k];
    }
}

void transform_obj(const Device& device, const Mat4d& matrix, const std::string& input,
                   const std::string& output) {
    detail::InputFile source(input);
    const std::string text = source.read(source.remaining());
    detail::ObjGeometry geometry = detail::read_obj(text, input);

    require_enough_digits(device, geometry.positions);
    transform_digits(device, matrix, geometry.positions);
    if (!geometry.normals.empty()) transform_normals(device, matrix, geometry.normals);
    detail::OutputFile file(output);
    write_obj(text, geometry, determinant(matrix) < 0, file);
    file.commit();
}

template <class T>
AnyArray transform_array(const Mat4d& matrix, const AnyExpr& points) {
    std::vector<T> xyz = Expr<T>(points.cast(dtype_of<T>())).to_vector();
    transform_points(points.device(), matrix, std::span(xyz));
    return upload(points.device(), xyz, points.shape()).release();
}

void transform_npy(const Device& device, const Mat4d& matrix, const std::string& input,
                   const std::string& output) {
    const AnyExpr points = load(device, input);
    if (points.shape().rank() != 2 || points.shape()[1] != 3) {
        fail<FileError>("'{}' has shape {}, and vertices must be (n, 3)", input, points.shape());
    }
    save(output, points.dtype() == ScalarType::float32 ? transform_array<float>(matrix, points)
                                                       : transform_array<double>(matrix, points));
}

}  // namespace

void transform_file(const Device& device, const Mat4d& matrix, const std::string& input,
                    const std::string& output) {
    const std::string format = detail::extension_of(detail::InputFile(input).path());
    if (format != ".obj" && format != ".npy") {
        fail<FileError>("cannot transform '{}': Clave reads .obj meshes and .npy arrays", input);
    }
    if (detail::extension_of(output) != format) {
        fail<FileError>("cannot write '{}': the output has the input's format, so its name must end in {}",
                        output, format);
    }
    for (int i = 0; i < 16; ++i) {
        if (!std::isfinite(matrix(i / 4, i % 4)))
            fail("transform: the matrix holds {}", Number(matrix(i / 4, i % 4)));
    }
    (format == ".obj" ? transform_obj : transform_npy)(device, matrix, input, output);
}

}  // namespace clave
