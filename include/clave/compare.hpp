#pragma once

#include <clave/any_view.hpp>

#include <string>
#include <string_view>

namespace clave {

/// Numbers agree within `absolute + relative * |expected|`. NaN agrees with NaN.
struct Tolerance {
    double relative = 1e-5;  ///< for floats
    double absolute = 0;
    double relative_for_integers = 0;
};

/// The first and the worst difference of the array `name` from what was expected; empty if they agree.
/// Vectors and structs count as their numbers in order, without padding. A rank-0 number stands for all.
CLAVE_API std::string describe_differences(std::string_view name, const AnyView& result,
                                           const AnyView& expected, const Tolerance& tolerance = {});

}  // namespace clave
