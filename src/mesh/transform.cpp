#include "mesh/transform.hpp"

#include <clave/geometry.hpp>

#include "core/fail.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace clave::detail {
namespace {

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

/// Whether the determinant is negative by more than the rounding of the items, which would otherwise decide
/// for a matrix that flattens the mesh.
bool is_mirror(const Mat4d& m) {
    double determinant = 0;
    for (int column = 0; column < 4; ++column) determinant += m(3, column) * cofactor(m, 3, column);
    double sensitivity = 0;
    for (int i = 0; i < 16; ++i) sensitivity += std::abs(m(i / 4, i % 4) * cofactor(m, i / 4, i % 4));
    return determinant < -0x1p-48 * sensitivity;
}

/// Normals take the inverse transpose. The cofactors are that times the determinant, and exist even for a
/// matrix that flattens the mesh.
Mat4d normal_matrix(const Mat4d& matrix) {
    const double sign = is_mirror(matrix) != (matrix(3, 3) < 0) ? -1 : 1;
    Mat4d turn;
    double largest = 0;
    for (int i = 0; i < 9; ++i) largest = std::max(largest, std::abs(cofactor(matrix, i / 3, i % 3)));
    if (largest == 0) return turn;
    for (int i = 0; i < 9; ++i) turn(i / 3, i % 3) = sign * cofactor(matrix, i / 3, i % 3) / largest;
    return turn;
}

bool has_orthonormal_columns(const Mat4d& m) {
    for (int i = 0; i < 9; ++i) {
        double product = 0;
        for (int row = 0; row < 3; ++row) product += m(row, i / 3) * m(row, i % 3);
        // A typed rotation has only a few digits.
        if (std::abs(product / (m(3, 3) * m(3, 3)) - (i / 3 == i % 3 ? 1 : 0)) > 1e-3) return false;
    }
    return true;
}

/// In float32, the matrix and the sums would lose digits that the file holds.
void multiply_on_host(const Mat4d& m, VertexBatch& batch) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
        const double* const p = &batch.before[3 * i];
        for (int row = 0; row < 4; ++row)
            batch.after[4 * i + row] = m(row, 0) * p[0] + m(row, 1) * p[1] + m(row, 2) * p[2] + m(row, 3);
    }
}

/// A full exponent carries into the sign bit. Unlike a comparison of floats, this loop is vectorised.
bool all_finite(std::span<const double> values) {
    constexpr std::uint64_t exponent_one = std::uint64_t{1} << 52;
    std::uint64_t carries = 0;
    for (const double value : values) {
        carries |= (std::bit_cast<std::uint64_t>(value) & (0x7ff * exponent_one)) + exponent_one;
    }
    return carries >> 63 == 0;
}

double length(const double* v) {
    const double square = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    return std::isnormal(square) ? std::sqrt(square) : std::hypot(v[0], v[1], v[2]);
}

}  // namespace

MeshTransform::MeshTransform(Device device, const Mat4d& matrix, Meter meter)
    : device_(std::move(device)),
      meter_(std::move(meter)),
      matrix_(matrix),
      normal_matrix_(normal_matrix(matrix)),
      mirrors_(is_mirror(matrix)),
      has_perspective_(matrix(3, 0) != 0 || matrix(3, 1) != 0 || matrix(3, 2) != 0) {
    for (int i = 0; i < 16; ++i) {
        const double item = matrix(i / 4, i % 4);
        if (!std::isfinite(item)) fail("transform: the matrix holds {}", Number(item));
    }
}

bool MeshTransform::keeps_lengths() const { return !has_perspective_ && has_orthonormal_columns(matrix_); }

void MeshTransform::multiply(const Mat4d& matrix, VertexBatch& batch) const {
    batch.after.resize(4 * batch.size());
    if (batch.before.empty()) return;
    if (device_.info().has_double) {
        transform_vertices(device_, matrix, std::span<const double>(batch.before), std::span(batch.after));
    } else {
        multiply_on_host(matrix, batch);
    }
    if (matrix(3, 3) == 1 && !has_perspective_) return;
    for (std::size_t i = 0; i < batch.after.size(); i += 4) {
        for (std::size_t k = i; k < i + 3; ++k) batch.after[k] /= batch.after[i + 3];
    }
}

void MeshTransform::transform_points(VertexBatch& batch) const { multiply(matrix_, batch); }

void MeshTransform::transform_normals(VertexBatch& batch) const {
    const auto has_direction = [](double value) { return value != 0 && std::isfinite(value); };
    if (has_perspective_ && std::any_of(batch.before.begin(), batch.before.end(), has_direction)) {
        fail(
            "transform: the mesh has normals, which cannot follow a matrix whose last row is not 0 0 0 w; "
            "a translation belongs in the last column");
    }
    multiply(normal_matrix_, batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
        const double* const before = &batch.before[3 * i];
        double* const after = &batch.after[4 * i];
        const double scale = length(before) / length(after);
        if (!std::isfinite(scale)) {
            std::copy_n(before, 3, after);
        } else if (std::abs(scale - 1) >= 1e-15) {  // rounding in the lengths must not spoil exact digits
            for (int k = 0; k < 3; ++k) after[k] *= scale;
        }
    }
}

void check_finite(VertexBatch& batch, std::size_t begin, std::size_t end,
                  const std::function<std::string(std::size_t)>& name) {
    if (all_finite(std::span(batch.after).subspan(4 * begin, 4 * (end - begin)))) return;
    for (std::size_t i = begin; i < end; ++i) {
        double* const after = &batch.after[4 * i];
        if (all_finite({after, 3})) continue;
        if (all_finite({&batch.before[3 * i], 3})) {
            fail("transform: the matrix sends {} to infinity{}", name(i),
                 after[3] == 0 ? ", since its w becomes 0" : "");
        }
        std::fill_n(after, 3, std::numeric_limits<double>::quiet_NaN());
    }
}

}  // namespace clave::detail
