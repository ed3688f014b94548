#pragma once

#include <clave/promotion.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace clave::detail {

/// A row of <clave/functions.def>, which explains the columns. A name that starts with _ is for Clave's own
/// use.
struct MapFunction {  // NOLINT(clang-analyzer-optin.performance.Padding): ordered as the table reads
    std::string_view name;
    int arity = 1;
    TypeRule rule = TypeRule::common;
    std::string_view for_floats{};
    std::string_view for_integers{};
    std::string_view for_bools{};
    /// A file in src/codegen, included once for each type and width in use.
    std::string_view helper{};
    /// False where the helper takes scalars only.
    bool vectorizes = true;
    /// The error at the next wait, if the code raises it as in codegen/fault.cl.
    const char* fault = nullptr;

    /// The other rows that its code names.
    std::vector<const MapFunction*> callees{};
    /// About how many simple instructions it takes.
    std::uint32_t work = 1;

    std::string_view for_complex{};
    std::string_view complex_helper{};
    std::uint32_t complex_work = 1;
    /// Code on a half's bits, if it is not to run as a float.
    std::string_view for_halves{};

    /// Whether its first operand must be a position that moves evenly from lane to lane.
    bool needs_even_lanes() const { return helper == "philox.cl"; }
    /// Whether it leaves a position as it is if that is within an axis.
    bool keeps_positions_inside() const {
        return helper == "positions.cl" && arity == 2 && rule == TypeRule::common;
    }
    std::string_view code(DType dtype) const {
        if (dtype.is_complex()) return for_complex;
        if (dtype.is_half() && !for_halves.empty()) return for_halves;
        if (dtype.is_float()) return for_floats;
        return dtype.is_integer() ? for_integers : for_bools;
    }
};

std::span<const MapFunction> map_functions();

/// Refuses an unknown name, and suggests the nearest.
const MapFunction& find_function(std::string_view name);
const MapFunction& internal_function(std::string_view name);

}  // namespace clave::detail
