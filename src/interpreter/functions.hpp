#pragma once

#include <clave/any_expr.hpp>

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clave::detail {

/// Numbers from nested brackets, still on the host.
struct List {
    std::vector<std::uint64_t> extents;
    std::vector<Number> items;
};

using Value = std::variant<Number, List, AnyExpr>;

/// What the functions of expression text do.
class Functions {
public:
    Functions(Device device, ScalarType real) : device_(std::move(device)), real_(real) {}

    /// Refuses a name that `call` would not know, and suggests the nearest.
    static void require_known(std::string_view name);
    Value call(std::string_view name, std::span<const Value> arguments) const;
    static List make_list(std::span<const Value> items);
    /// The value on the device; a number becomes rank 0.
    AnyExpr to_array(const Value& value) const;

private:
    Value call_elementwise(std::string_view name, std::span<const Value> arguments) const;
    AnyExpr product(const AnyExpr& left, const AnyExpr& right) const;

    Device device_;
    ScalarType real_;
};

}  // namespace clave::detail
