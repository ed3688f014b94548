#include "graph/functions.hpp"

#include <clave/any_expr.hpp>

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <memory>

namespace clave {
namespace detail {
namespace {

using enum TypeRule;

constexpr std::string_view choose = "convert_{mask}({0}) != ({mask})0 ? {1} : {2}";
constexpr const char* negative_exponent =
    "power: an earlier power of integers had a negative item among its exponents; cast the base to a float";

/// Functions that take complex numbers. Without code of its own, each calls its namesake in the helper.
struct ComplexRow {
    std::string_view names;
    std::string_view helper;
    std::uint32_t work;
    std::string_view code{};
};

// clang-format off
constexpr ComplexRow complex_rows[] = {
    {"add",      "", 2, "{0} + {1}"},
    {"subtract", "", 2, "{0} - {1}"},
    {"negative", "", 2, "-{0}"},
    {"positive", "", 1, "{0}"},
    {"round",    "", 2, "rint({0})"},
    {"real",     "", 1, "({0}).even"},
    {"imag",     "", 1, "({0}).odd"},
    {"conj where isnan isinf isfinite equal not_equal less less_equal greater greater_equal", "complex/arithmetic.cl", 2},
    {"multiply square _product",              "complex/arithmetic.cl",    6},
    {"minimum maximum clip",                  "complex/arithmetic.cl",   12},
    {"divide reciprocal",                     "complex/arithmetic.cl",   40},
    {"abs sign sqrt",                         "complex/roots.cl",        48},
    {"exp exp2 expm1 sinh cosh tanh sin cos tan", "complex/exponential.cl", 96},
    {"angle log log2 log10 log1p",            "complex/logarithm.cl",    96},
    {"asin acos atan asinh acosh atanh",      "complex/inverse.cl",     192},
    {"pow",                                   "complex/power.cl",       256},
};

/// What only moves a half's bits keeps those of a NaN too.
constexpr std::pair<std::string_view, std::string_view> half_rows[] = {
    {"where",     choose},
    {"positive",  "{0}"},
    {"real",      "{0}"},
    {"conj",      "{0}"},
    {"negative",  "{0} ^ ({T})0x8000"},
    {"abs",       "{0} & ({T})0x7FFF"},
    {"copysign",  "({0} & ({T})0x7FFF) | ({1} & ({T})0x8000)"},
    {"signbit",   "{0} > ({T})0x7FFF"},
    {"nextafter", "{f}({0}, {1})"},
};
// clang-format on

void add_other_types(MapFunction& row) {
    constexpr std::array calls{"{f}({0})", "{f}({0}, {1})", "{f}({0}, {1}, {2})"};
    for (const auto& [names, helper, work, code] : complex_rows) {
        if (std::ranges::count(split(names, " "), row.name) == 0) continue;
        row.for_complex = code.empty() ? calls.at(row.arity - 1) : code;
        row.complex_helper = helper;
        row.complex_work = work;
    }
    for (const auto& [name, code] : half_rows) {
        if (name == row.name) row.for_halves = code;
    }
}

std::uint32_t own_work(const MapFunction& row) {
    if (row.name == "divide" || row.name == "reciprocal" || row.name == "sqrt") return 8;
    if (row.helper.empty()) return 1;
    return row.helper == "elementary.cl" || row.helper == "positions.cl" || row.helper == "index.cl" ? 2 : 24;
}

std::vector<MapFunction> make_table() {
    // clang-format off
    std::vector<MapFunction> table{
#define CLAVE_FUNCTION(name, ...) {#name, __VA_ARGS__},
#define CLAVE_OPERATOR(symbol, name, ...) {#name, __VA_ARGS__},
#define CLAVE_UNTYPED(name, ...) {#name, __VA_ARGS__},
#include <clave/functions.def>
        {"_exponent",      1, common, "", "{0} < 0 ? ({T})clave_raise(fault, {row}, {0}, 1, 0) : {0}", "", "", false, negative_exponent},
        {"_clamp",         2, common, "", "{f}({0}, {1})",      "", "positions.cl"},
        {"_wrap",          2, common, "", "{f}({0}, {1})",      "", "positions.cl"},
        {"_reflect",       2, common, "", "{f}({0}, {1})",      "", "positions.cl"},
        {"_mirror",        2, common, "", "{f}({0}, {1})",      "", "positions.cl"},
        {"_quotient",      3, common, "", "{f}({0}, {1}, {2})", "", "positions.cl"},
        {"_is_inside",     2, comparison, "", "{f}({0}, {1})", "", "positions.cl"},
        {"_index",         3, common, "", "{f}({0}, {1}, {2}, fault, {row})",      "", "index.cl", true, "subscript: index {} is out of range for length {}"},
        {"_take_index",    3, common, "", "{_index}({0}, {1}, {2}, fault, {row})", "", "",         true, "take: index {} is out of range for length {}"},
        {"_put_index",     3, common, "", "{_index}({0}, {1}, {2}, fault, {row})", "", "",         true, "put: index {} is out of range for length {}"},
        {"_product",       2, common},
        {"_random32",      3, common, "", "{f}({0}, {1}, {2})", "", "philox.cl"},
        {"_random64",      3, common, "", "{f}({0}, {1}, {2})", "", "philox.cl"},
        {"_small_square",  1, real,   "{f}({0})",           "", "", "norm.cl"},
        {"_middle_square", 1, real,   "{f}({0})",           "", "", "norm.cl"},
        {"_large_square",  1, real,   "{f}({0})",           "", "", "norm.cl"},
        {"_norm",          3, real,   "{f}({0}, {1}, {2})", "", "", "norm.cl"},
    };
    // clang-format on
    for (MapFunction& row : table) {
        const std::string code = fmt::format("{}{}", row.for_floats, row.for_integers);
        for (const MapFunction& other : table) {
            if (code.find('{' + std::string(other.name) + '}') != std::string::npos)
                row.callees.push_back(&other);
        }
        add_other_types(row);
        row.work = own_work(row);
        for (const MapFunction* callee : row.callees) row.work += own_work(*callee);
    }
    return table;
}

/// Null if there is none.
const MapFunction* function_named(std::string_view name) {
    // Every operator comes through here, so this is an open table with a hash that costs next to nothing.
    using Rows = std::array<const MapFunction*, 512>;
    const auto place_of = [](const Rows& rows, std::string_view of) {
        std::size_t place = 53 * of.size() + 7 * static_cast<std::size_t>(of.front()) + of.back();
        while (rows[place %= rows.size()] != nullptr && rows[place]->name != of) ++place;
        return place;
    };
    static const Rows table = [&] {
        Rows rows{};
        for (const MapFunction& row : map_functions()) rows[place_of(rows, row.name)] = &row;
        return rows;
    }();
    return name.empty() ? nullptr : table[place_of(table, name)];
}

}  // namespace

std::span<const MapFunction> map_functions() {
    // Never destroyed, since expressions may be globals.
    static const auto* const table = std::make_unique<std::vector<MapFunction>>(make_table()).release();
    return *table;
}

const MapFunction& find_function(std::string_view name) {
    if (const MapFunction* row = function_named(name); row != nullptr && name[0] != '_') return *row;
    const auto names = AnyExpr::functions();
    fail("there is no element-wise function '{}'; the nearest is '{}'", excerpt(name),
         nearest_first(name, {names.begin(), names.end()}).front());
}

const MapFunction& internal_function(std::string_view name) { return *function_named(name); }

}  // namespace detail

std::vector<std::string_view> AnyExpr::functions() {
    std::vector<std::string_view> names;
    for (const detail::MapFunction& operation : detail::map_functions()) {
        if (operation.name[0] != '_') names.push_back(operation.name);
    }
    return names;
}

}  // namespace clave
