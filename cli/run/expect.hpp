#pragma once

#include <clave/any_view.hpp>

#include <optional>
#include <string>

namespace clave::cli {

/// Numbers agree within `absolute + relative * |expected|`.
struct Tolerance {
    std::optional<double> relative;  ///< by default 1e-5 for floats, and 0 for integers
    double absolute = 0;
};

/// The first and the worst difference of a result from what was expected; empty if they agree.
/// One expected number stands for all.
std::string differences(const std::string& name, const AnyView& result, const AnyView& expected,
                        Tolerance tolerance);

}  // namespace clave::cli
