// Transforms an (n, 3) array in a .npy file.

#include <clave/io.hpp>
#include <clave/sources.hpp>

#include "core/fail.hpp"
#include "io/formats.hpp"
#include "io/rounding.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

template <class T>
AnyArray moved_points(const Mover& mover, const AnyExpr& points, const std::string& path) {
    std::vector<T> xyz = Expr<T>(points.cast(dtype_of<T>())).to_vector();
    Batch batch;
    RoundingCheck rounding(mover, xyz.size() / 3);
    for (std::size_t first = 0; first < xyz.size() / 3; first += Batch::full) {
        const auto part =
            std::span(xyz).subspan(3 * first, std::min(3 * Batch::full, xyz.size() - 3 * first));
        const auto name = [&](std::size_t i) {
            return fmt::format("vertex {} of '{}'", first + i + 1, path);
        };
        batch.before.assign(part.begin(), part.end());
        mover.move_points(batch);
        settle_points(batch, 0, batch.size(), name);
        for (std::size_t i = 0; i < part.size(); ++i) {
            const double value = batch.after[i + i / 3];
            const std::optional<T> stored = stored_as<T>(value, Quantity::point);
            if (!stored) refuse_to_store(name(i / 3), value, scalar_of<T>);
            part[i] = *stored;
        }
        rounding.add(batch, 0, batch.size(), {scalar_of<T>, scalar_of<T>, scalar_of<T>});
    }
    rounding.finish(path);
    return upload(points.device(), xyz, points.shape()).release();
}

}  // namespace

void transform_npy(const Mover& mover, InputFile& input, const std::string& output) {
    const AnyExpr points = load(mover.device(), input.path(), {.observer = mover.meter().observer});
    if (points.shape().rank() != 2 || points.shape()[1] != 3) {
        fail<FileError>("'{}' has shape {}, and vertices must be (n, 3)", input.path(), points.shape());
    }
    const auto moved = points.dtype() == ScalarType::float32 ? moved_points<float> : moved_points<double>;
    save(output, moved(mover, points, input.path()));
}

}  // namespace clave::detail
