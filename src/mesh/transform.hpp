#pragma once

#include <clave/device.hpp>
#include <clave/mat4.hpp>

#include "core/file.hpp"
#include "core/meter.hpp"
#include "mesh/vertex_batch.hpp"

#include <cstddef>
#include <functional>
#include <string>

namespace clave::detail {

/// What a matrix does to the points, normals and faces of any format. Threads may share one.
class MeshTransform {
public:
    MeshTransform(Device device, const Mat4d& matrix, Meter meter = {});

    const Device& device() const { return device_; }
    const Mat4d& matrix() const { return matrix_; }
    /// Counts the bytes of the file.
    const Meter& meter() const { return meter_; }
    /// Whether faces must be reversed to keep pointing outward.
    bool mirrors() const { return mirrors_; }
    bool changes_normals() const { return has_perspective_ || normal_matrix_ != Mat4d(); }
    bool keeps_lengths() const;

    /// Divides by w. Results that are not finite are left for `check_finite`.
    void transform_points(VertexBatch& batch) const;
    /// Each keeps its length. One that is zero or not finite stays as it is.
    void transform_normals(VertexBatch& batch) const;

private:
    void multiply(const Mat4d& matrix, VertexBatch& batch) const;

    Device device_;
    Meter meter_;
    Mat4d matrix_;
    Mat4d normal_matrix_;
    bool mirrors_;
    bool has_perspective_;
};

/// Makes NaN of these moved points where they were not finite before, and refuses one that was. `name` says
/// which point of the file an index is.
void check_finite(VertexBatch& batch, std::size_t begin, std::size_t end,
                  const std::function<std::string(std::size_t)>& name);

/// Where a corner of a reversed face comes from, and goes to. The first stays first, so that a polygon splits
/// into the same triangles.
constexpr std::size_t mirrored_corner(std::size_t corner, std::size_t corners) {
    return corner == 0 ? 0 : corners - corner;
}

// Each writes its input to `output` with points and normals moved and, under a mirror, faces reversed.

void transform_npy(const MeshTransform& transform, InputFile& input, const std::string& output);
void transform_obj(const MeshTransform& transform, InputFile& input, const std::string& output);
void transform_ply(const MeshTransform& transform, InputFile& input, const std::string& output);
void transform_stl(const MeshTransform& transform, InputFile& input, const std::string& output);

}  // namespace clave::detail
