#pragma once

#include <clave/dtype.hpp>

#include "mesh/transform.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <mutex>
#include <string>

namespace clave::detail {

/// Finds whether rounding a file's moved points to float32 spoils their shape, as it does far from the
/// origin. Threads may share one.
class RoundingCheck {
public:
    /// How many points stand for a file, unless it `needs_every_point`.
    static constexpr std::size_t sample = 4096;

    /// `count` is that of the whole file.
    RoundingCheck(const MeshTransform& transform, std::uint64_t count);

    /// Whether the matrix moves points so far that a single one may be spoilt.
    static bool needs_every_point(const MeshTransform& transform);
    /// Takes in these moved points of a batch, whose axes are stored as `types`.
    void add(const VertexBatch& batch, std::size_t begin, std::size_t end,
             const std::array<ScalarType, 3>& types);
    bool keeps_shape() const;
    /// Refuses the file unless it `keeps_shape`.
    void finish(const std::string& path) const;

private:
    struct Axis {
        double low = std::numeric_limits<double>::infinity();
        double high = -std::numeric_limits<double>::infinity();
        double loss = 0;  ///< the largest error that the input's own coarseness does not excuse
    };
    struct Findings {
        std::array<Axis, 3> axes;
        double worst_error = 0;
        std::uint64_t steps = 0;   ///< from a point to the next in the file, where the two differ
        std::uint64_t merged = 0;  ///< of those
        bool has_spoilt_step = false;

        void add(const Findings& other);
        /// The box's longest side.
        double size() const;
    };

    void examine(const VertexBatch& batch, std::size_t point, const std::array<ScalarType, 3>& types,
                 Findings& found) const;

    Mat4d matrix_;
    std::size_t run_;   ///< how many points of each stretch are examined
    double tolerance_;  ///< of a coordinate, as a part of the mesh's size
    std::mutex mutex_;
    Findings all_;
};

}  // namespace clave::detail
