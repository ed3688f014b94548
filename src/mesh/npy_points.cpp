// Transforms an (n, 3) array in a .npy file.

#include <clave/io.hpp>
#include <clave/sources.hpp>

#include "core/fail.hpp"
#include "mesh/rounding.hpp"
#include "mesh/stored_number.hpp"
#include "mesh/transform.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

template <class T>
AnyArray transformed_points(const MeshTransform& transform, const AnyExpr& points, const std::string& path) {
    std::vector<T> xyz = Expr<T>(points.cast(dtype_of<T>())).to_vector();
    VertexBatch batch;
    RoundingCheck rounding(transform, xyz.size() / 3);
    for (std::size_t first = 0; first < xyz.size() / 3; first += VertexBatch::full) {
        const auto part =
            std::span(xyz).subspan(3 * first, std::min(3 * VertexBatch::full, xyz.size() - 3 * first));
        const auto name = [&](std::size_t i) {
            return fmt::format("vertex {} of '{}'", first + i + 1, path);
        };
        batch.before.assign(part.begin(), part.end());
        transform.transform_points(batch);
        check_finite(batch, 0, batch.size(), name);
        for (std::size_t i = 0; i < part.size(); ++i) {
            const double value = batch.after[i + i / 3];
            const std::optional<T> stored = stored_as<T>(value, Attribute::point);
            if (!stored) refuse_to_store(name(i / 3), value, scalar_of<T>);
            part[i] = *stored;
        }
        rounding.add(batch, 0, batch.size(), {scalar_of<T>, scalar_of<T>, scalar_of<T>});
    }
    rounding.finish(path);
    return upload(points.device(), xyz, points.shape()).release();
}

}  // namespace

void transform_npy(const MeshTransform& transform, InputFile& input, const std::string& output) {
    const AnyExpr points = load(transform.device(), input.path(), {.observer = transform.meter().observer});
    if (points.shape().rank() != 2 || points.shape()[1] != 3) {
        fail<FileError>("'{}' has shape {}, and vertices must be (n, 3)", input.path(), points.shape());
    }
    if (points.dtype().is_complex())
        fail<FileError>("'{}' holds {}, and vertices are real", input.path(), points.dtype());
    const auto moved =
        points.dtype() == ScalarType::float32 ? transformed_points<float> : transformed_points<double>;
    save(output, moved(transform, points, input.path()));
}

}  // namespace clave::detail
