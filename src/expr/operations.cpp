#include "expr/operations.hpp"

#include <clave/any_expr.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace clave {
namespace detail {
namespace {

using enum TypeRule;

// clang-format off
constexpr Operation table[] = {
    // name      arity  rule     floats           integers         bools        helper              vectorizes
    {"add",          2, common,  "{0} + {1}",     "{0} + {1}",     "{0} | {1}"},
    {"subtract",     2, common,  "{0} - {1}",     "{0} - {1}"},
    {"multiply",     2, common,  "{0} * {1}",     "{0} * {1}",     "{0} & {1}"},
    {"divide",       2, real,    "{0} / {1}"},
    {"floor_divide", 2, counted, "{f}({0}, {1})", "{f}({0}, {1})", "",          "expr/division.cl", false},
    {"remainder",    2, counted, "{f}({0}, {1})", "{f}({0}, {1})", "",          "expr/division.cl", false},
    {"negative",     1, common,  "-{0}",          "-{0}"},
    {"sin",          1, real,    "{f}({0})",      "",              "",          "expr/sin.cl"},
};
// clang-format on

}  // namespace

std::span<const Operation> operations() { return table; }

const Operation& find_operation(std::string_view name) {
    for (const Operation& operation : table) {
        if (operation.name == name) return operation;
    }
    const auto names = AnyExpr::functions();
    fail("there is no element-wise function '{}'; the nearest is '{}'", excerpt(name),
         nearest_first(name, {names.begin(), names.end()}).front());
}

}  // namespace detail

std::vector<std::string_view> AnyExpr::functions() {
    std::vector<std::string_view> names;
    for (const detail::Operation& operation : detail::operations()) names.push_back(operation.name);
    return names;
}

}  // namespace clave
