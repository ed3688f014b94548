#include "graph/functions.hpp"

#include <clave/any_expr.hpp>

#include "core/fail.hpp"
#include "core/message.hpp"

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

std::uint32_t own_work(const MapFunction& row) {
    if (row.helper.empty()) return row.name == "divide" || row.name == "sqrt" ? 8 : 1;
    return row.helper == "elementary.cl" ? 2 : 24;
}

std::vector<MapFunction> make_table() {
    // clang-format off
    std::vector<MapFunction> table{
#define CLAVE_FUNCTION(name, ...) {#name, __VA_ARGS__},
#define CLAVE_OPERATOR(symbol, name, ...) {#name, __VA_ARGS__},
#define CLAVE_UNTYPED(name, ...) {#name, __VA_ARGS__},
#include <clave/functions.def>
        {"_exponent",      1, common, "", "{0} < 0 ? ({T})(atomic_or(fault, 1) & 0) : {0}", "", "", false, negative_exponent},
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
