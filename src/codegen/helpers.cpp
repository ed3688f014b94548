#include "codegen/helpers.hpp"

#include "codegen/items.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "graph/user_function.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::detail {
namespace {

using fmt::format;

/// What each file for complex numbers calls. Those in math/ are for the type of the parts.
constexpr std::pair<std::string_view, std::string_view> complex_needs[] = {
    {"complex/roots.cl", "complex/arithmetic.cl math/roots.cl"},
    {"complex/exponential.cl", "complex/arithmetic.cl math/exponential.cl math/trigonometric.cl"},
    {"complex/logarithm.cl", "complex/roots.cl math/logarithm.cl math/inverse_trigonometric.cl"},
    {"complex/inverse.cl", "complex/logarithm.cl"},
    {"complex/power.cl", "complex/exponential.cl complex/logarithm.cl"},
};

/// For a half or a complex type, TYPE and the macros beside it describe the floats that it is computed in,
/// and HALVES or COMPLEX, and OWN(function), the type itself.
std::string instantiate(std::string_view file, DType dtype, int lanes) {
    const DType real = part_type(computed_type(dtype).scalar());
    std::vector<std::pair<std::string_view, std::string>> macros{
        {"TYPE", type_name(real, lanes)},
        {"SCALAR", type_name(real, 1)},
        {"UNSIGNED", integer_name(real, false, lanes)},
        {"LANES", std::to_string(lanes)},
        {"BITS", std::to_string(8 * real.size())},
        {"IS_FLOAT", real.is_float() ? "1" : "0"},
        {"IS_SIGNED", real.is_signed() ? "1" : "0"},
        {"NAME(function)", helper_name("##function##", real, lanes)}};
    if (real != dtype) {
        macros.emplace_back(dtype.is_half() ? "HALVES" : "COMPLEX", type_name(dtype, lanes));
        macros.emplace_back("LANE_MASK", integer_name(real, true, lanes));
        macros.emplace_back("IS_BFLOAT", dtype == ScalarType::bfloat16 ? "1" : "0");
        macros.emplace_back("OWN(function)", helper_name("##function##", dtype, lanes));
    }
    std::string text;
    for (const auto& [name, value] : macros) text += format("#define {} {}\n", name, value);
    text += embedded(format("codegen/{}", file));
    for (const auto& [name, value] : macros) text += format("#undef {}\n", name.substr(0, name.find('(')));
    return text;
}

}  // namespace

void Helpers::add(std::string_view file, DType dtype, int lanes) {
    if (lanes != 1) add(file, dtype, 1);
    if (file.starts_with("math/")) dtype = part_type(dtype.scalar());
    std::string guard = helper_name(file, dtype, lanes);
    std::ranges::replace_if(
        guard, [](char c) { return c == '/' || c == '.'; }, '_');
    if (!guards_.insert(guard).second) return;
    if (file.starts_with("math/")) add("math/common.cl", dtype, lanes);
    for (const auto& [caller, needs] : complex_needs) {
        for (const std::string_view needed : split(caller == file ? needs : "", " "))
            add(needed, dtype, lanes);
    }
    text_ += format("#ifndef {0}\n#define {0}\n{1}#endif\n", guard, instantiate(file, dtype, lanes));
}

void Helpers::add_type(DType dtype, int lanes) {
    if (dtype.is_half()) add("half.cl", dtype, lanes);
    if (dtype.is_complex()) add("complex/arithmetic.cl", dtype, lanes);
}

void Helpers::add_types_of(const UserFunction& function, int lanes) {
    add_type(function.result, lanes);
    for (const DType dtype : function.parameters) add_type(dtype, lanes);
}

void Helpers::add_function(const MapFunction& function, DType dtype, int lanes) {
    add_type(dtype, lanes);
    if (runs_as_float(function, dtype)) return add_function(function, ScalarType::float32, lanes);
    if (dtype.is_complex() && !function.complex_helper.empty()) add(function.complex_helper, dtype, lanes);
    if (dtype.is_complex() || dtype.is_half()) return;
    for (const MapFunction* callee : function.callees) add(callee->helper, dtype, lanes);
    if (function.code(dtype).find("{f}") != std::string_view::npos) add(function.helper, dtype, lanes);
}

void Helpers::add_cast(DType from, DType to, int lanes) {
    add_type(from, lanes);
    add_type(to, lanes);
    if (rounds_twice(from, to)) add("round_to_odd.cl", from, lanes);
}

}  // namespace clave::detail
