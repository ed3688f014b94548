#pragma once

#include "io/mover.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <mutex>
#include <string>

namespace clave::detail {

/// Finds whether rounding a file's moved points to float32 spoils their shape, as it does far from the
/// origin. The verdict depends on all of the points, and not on their order. Threads may share one.
class RoundingCheck {
public:
    /// `count` is that of the whole file.
    explicit RoundingCheck(std::uint64_t count);

    /// Takes in these moved points of a batch, whose axes are stored as `types`.
    void add(const Batch& batch, std::size_t begin, std::size_t end, const std::array<ScalarType, 3>& types);
    /// Refuses the file if its points do not keep their shape.
    void finish(const std::string& path) const;

private:
    struct Box {
        static constexpr double endless = std::numeric_limits<double>::infinity();
        std::array<double, 3> low{endless, endless, endless};
        std::array<double, 3> high{-endless, -endless, -endless};

        void add(const double* xyz);
        void add(const Box& other);
        /// The longest side; negative if there is no point.
        double size() const;
        /// The largest coordinate.
        double reach() const;
    };

    double allowed_error(double size) const;

    double tolerance_;  ///< of a coordinate, as a part of the mesh's size
    std::atomic<bool> is_safe_ = false;
    std::mutex mutex_;
    Box before_;
    Box after_;
    double worst_error_ = 0;
};

}  // namespace clave::detail
