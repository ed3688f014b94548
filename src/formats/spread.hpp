#pragma once

// On a device without doubles, `float32` stands in for a file's fractions, but not where it would lose what
// tells a column's values apart.

#include <clave/io.hpp>

#include <cstdint>
#include <limits>
#include <string>

namespace clave::detail {

inline bool narrows_unasked(const Device& device, const LoadOptions& options) {
    return options.real == ScalarType::float64 && !device.info().has_double;
}

/// How a column's finite values vary, beside their error as `float32`.
class ColumnSpread {
public:
    void add(double value);
    bool is_lost() const;
    [[noreturn]] void refuse(const std::string& place, const LoadOptions& options) const;

private:
    double least_ = std::numeric_limits<double>::infinity();
    double most_ = -least_;
    double last_ = 0;
    double steps_ = 0;  ///< the sum of the distances between neighbours
    double error_ = 0;  ///< the largest
    std::uint64_t count_ = 0;
};

}  // namespace clave::detail
