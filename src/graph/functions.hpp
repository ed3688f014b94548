#pragma once

#include <clave/promotion.hpp>

#include <span>
#include <string_view>

namespace clave::detail {

/// One element-wise function. Its operands are converted first, as its rule says.
///
/// Code is OpenCL C for scalars and vectors alike. `{0}` to `{2}` are the operands, `{T}` is their type,
/// `{mask}` the signed integer of its size, and `{f}` the function of this name in `helper`. Empty code means
/// that the type is refused. A name that starts with _ is for Clave's own use.
struct MapFunction {  // NOLINT(clang-analyzer-optin.performance.Padding): ordered as the table reads
    std::string_view name;
    int arity = 1;
    TypeRule rule = TypeRule::common;
    std::string_view for_floats{};
    /// Without a helper this runs on unsigned operands, so that overflow wraps.
    std::string_view for_integers{};
    std::string_view for_bools{};
    /// A .cl file, included once for each type and width in use.
    std::string_view helper{};
    /// False where the helper takes scalars only.
    bool vectorizes = true;
    /// The error at the next wait, if the code sets the `global int* fault`.
    const char* fault = nullptr;

    bool is_costly() const { return !helper.empty() && helper != "codegen/elementary.cl"; }
    std::string_view code(DType dtype) const {
        if (dtype.is_float()) return for_floats;
        return dtype.is_integer() ? for_integers : for_bools;
    }
};

std::span<const MapFunction> operations();

/// Refuses an unknown name, and suggests the nearest.
const MapFunction& find_function(std::string_view name);
const MapFunction& internal_function(std::string_view name);

}  // namespace clave::detail
