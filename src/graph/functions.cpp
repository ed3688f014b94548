#include "graph/functions.hpp"

#include <clave/any_expr.hpp>

#include "core/fail.hpp"
#include "core/message.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

using enum TypeRule;

constexpr std::string_view choose = "convert_{mask}({0}) != ({mask})0 ? {1} : {2}";
constexpr const char* negative_exponent =
    "power: an earlier power of integers had a negative item among its exponents; cast the base to a float";

// clang-format off
constexpr MapFunction table[] = {
    // name      arity  rule     floats           integers         bools        helper              vectorizes
    {"add",          2, common,  "{0} + {1}",     "{0} + {1}",     "{0} | {1}"},
    {"subtract",     2, common,  "{0} - {1}",     "{0} - {1}"},
    {"multiply",     2, common,  "{0} * {1}",     "{0} * {1}",     "{0} & {1}"},
    {"divide",       2, quotient, "{0} / {1}"},
    {"floor_divide", 2, counted, "{f}({0}, {1})", "{f}({0}, {1})", "",          "codegen/division.cl", false},
    {"remainder",    2, counted, "{f}({0}, {1})", "{f}({0}, {1})", "",          "codegen/division.cl", false},
    {"power",        2, counted, "",              "{f}({0}, {1})", "",          "codegen/integer_power.cl"},
    {"floor",        1, common,  "floor({0})",    "{0}",           "{0}"},
    {"ceil",         1, common,  "ceil({0})",     "{0}",           "{0}"},
    {"round",        1, common,  "rint({0})",     "{0}",           "{0}"},
    {"abs",          1, common,  "fabs({0})",     "{f}({0})",      "{0}",       "codegen/elementary.cl"},
    {"sign",         1, common,  "{f}({0})",      "{f}({0})",      "{0}",       "codegen/elementary.cl"},
    {"minimum",      2, common,  "{f}({0}, {1})", "{f}({0}, {1})", "{0} & {1}", "codegen/elementary.cl"},
    {"maximum",      2, common,  "{f}({0}, {1})", "{f}({0}, {1})", "{0} | {1}", "codegen/elementary.cl"},
    {"clip",         3, common,  "{f}({0}, {1}, {2})", "{f}({0}, {1}, {2})", "({0} | {1}) & {2}", "codegen/elementary.cl"},
    {"where",        3, choice,  choose,          choose,          choose},

    {"equal",        2, comparison, "{0} == {1}",    "{0} == {1}",    "{0} == {1}"},
    {"not_equal",    2, comparison, "{0} != {1}",    "{0} != {1}",    "{0} != {1}"},
    {"less",         2, comparison, "{0} < {1}",     "{0} < {1}",     "{0} < {1}"},
    {"less_equal",   2, comparison, "{0} <= {1}",    "{0} <= {1}",    "{0} <= {1}"},
    {"greater",      2, comparison, "{0} > {1}",     "{0} > {1}",     "{0} > {1}"},
    {"greater_equal", 2, comparison, "{0} >= {1}",    "{0} >= {1}",    "{0} >= {1}"},
    {"isnan",        1, comparison, "{0} != {0}",    "{0} != {0}",    "{0} != {0}"},
    {"isinf",        1, comparison, "fabs({0}) == ({T})INFINITY", "{0} != {0}",    "{0} != {0}"},
    {"isfinite",     1, comparison, "fabs({0}) < ({T})INFINITY", "{0} == {0}",    "{0} == {0}"},

    {"logical_and",  2, logical, "",              "",              "{0} & {1}"},
    {"logical_or",   2, logical, "",              "",              "{0} | {1}"},
    {"logical_xor",  2, logical, "",              "",              "{0} ^ {1}"},
    {"logical_not",  1, logical, "",              "",              "{0} ^ ({T})1"},
    {"bitwise_and",  2, common,  "",              "{0} & {1}",     "{0} & {1}"},
    {"bitwise_or",   2, common,  "",              "{0} | {1}",     "{0} | {1}"},
    {"bitwise_xor",  2, common,  "",              "{0} ^ {1}",     "{0} ^ {1}"},
    {"invert",       1, common,  "",              "~{0}",          "{0} ^ ({T})1"},
    {"left_shift",   2, counted, "",              "{f}({0}, {1})", "",          "codegen/elementary.cl"},
    {"right_shift",  2, counted, "",              "{f}({0}, {1})", "",          "codegen/elementary.cl"},

    {"_exponent",    1, common,  "",              "{0} < 0 ? ({T})(atomic_or(fault, 1) & 0) : {0}", "", "", false, negative_exponent},
    {"_random32",    3, common,  "",              "{f}({0}, {1}, {2})", "",          "codegen/philox.cl"},
    {"_random64",    3, common,  "",              "{f}({0}, {1}, {2})", "",          "codegen/philox.cl"},
    {"_small_square", 1, real,    "{f}({0})",      "",              "",          "codegen/norm.cl"},
    {"_middle_square", 1, real,    "{f}({0})",      "",              "",          "codegen/norm.cl"},
    {"_large_square", 1, real,    "{f}({0})",      "",              "",          "codegen/norm.cl"},
    {"_norm",        3, real,    "{f}({0}, {1}, {2})", "",              "",          "codegen/norm.cl"},

    {"negative",     1, common,  "-{0}",          "-{0}"},
    {"sin",          1, real,    "{f}({0})",      "",              "",          "codegen/math/trigonometric.cl"},
    {"sqrt",         1, real,    "sqrt({0})"},
    {"rsqrt",        1, real,    "{f}({0})",      "",              "",          "codegen/math/roots.cl"},
    {"hypot",        2, real,    "{f}({0}, {1})", "",              "",          "codegen/math/roots.cl"},
    {"pow",          2, real,    "{f}({0}, {1})", "",              "",          "codegen/math/power.cl"},
    {"exp",          1, real,    "{f}({0})",      "",              "",          "codegen/math/exponential.cl"},
    {"exp2",         1, real,    "{f}({0})",      "",              "",          "codegen/math/exponential.cl"},
    {"expm1",        1, real,    "{f}({0})",      "",              "",          "codegen/math/exponential.cl"},
    {"sinh",         1, real,    "{f}({0})",      "",              "",          "codegen/math/exponential.cl"},
    {"cosh",         1, real,    "{f}({0})",      "",              "",          "codegen/math/exponential.cl"},
    {"tanh",         1, real,    "{f}({0})",      "",              "",          "codegen/math/exponential.cl"},
    {"log",          1, real,    "{f}({0})",      "",              "",          "codegen/math/logarithm.cl"},
    {"log2",         1, real,    "{f}({0})",      "",              "",          "codegen/math/logarithm.cl"},
    {"log10",        1, real,    "{f}({0})",      "",              "",          "codegen/math/logarithm.cl"},
    {"log1p",        1, real,    "{f}({0})",      "",              "",          "codegen/math/logarithm.cl"},
    {"cos",          1, real,    "{f}({0})",      "",              "",          "codegen/math/trigonometric.cl"},
    {"tan",          1, real,    "{f}({0})",      "",              "",          "codegen/math/trigonometric.cl"},
    {"asin",         1, real,    "{f}({0})",      "",              "",          "codegen/math/inverse_trigonometric.cl"},
    {"acos",         1, real,    "{f}({0})",      "",              "",          "codegen/math/inverse_trigonometric.cl"},
    {"atan",         1, real,    "{f}({0})",      "",              "",          "codegen/math/inverse_trigonometric.cl"},
    {"atan2",        2, real,    "{f}({0}, {1})", "",              "",          "codegen/math/inverse_trigonometric.cl"},
    {"erf",          1, real,    "{f}({0})",      "",              "",          "codegen/math/erf.cl"},
    {"fma",          3, real,    "fma({0}, {1}, {2})"},
};
// clang-format on

}  // namespace

std::span<const MapFunction> operations() { return table; }

const MapFunction& find_function(std::string_view name) {
    for (const MapFunction& operation : table) {
        if (operation.name == name && name[0] != '_') return operation;
    }
    const auto names = AnyExpr::functions();
    fail("there is no element-wise function '{}'; the nearest is '{}'", excerpt(name),
         nearest_first(name, {names.begin(), names.end()}).front());
}

const MapFunction& internal_function(std::string_view name) {
    return *std::find_if(std::begin(table), std::end(table),
                         [name](const MapFunction& operation) { return operation.name == name; });
}

}  // namespace detail

std::vector<std::string_view> AnyExpr::functions() {
    std::vector<std::string_view> names;
    for (const detail::MapFunction& operation : detail::operations()) {
        if (operation.name[0] != '_') names.push_back(operation.name);
    }
    return names;
}

}  // namespace clave
