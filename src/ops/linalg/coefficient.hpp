#pragma once

#include <clave/any_expr.hpp>

#include "runtime/launch.hpp"

#include <optional>
#include <string_view>

namespace clave::detail {

/// The `alpha` or `beta` of a product: a plain number, or one item on the device, which nobody waits for.
class Coefficient {
public:
    /// Converts it to the type of `output`, and copies an item that lies within that.
    Coefficient(std::string_view operation, std::string_view name, const AnyExpr& value,
                const AnyView& output);

    /// For a kernel that has `source` before it: declare `COEFFICIENT(alpha)` and read `VALUE_OF(alpha)`.
    static constexpr std::string_view source =
        "#define COEFFICIENT(name) const REAL name##_value, global const REAL* name##_item, const long "
        "name##_at\n"
        "#define VALUE_OF(name) (name##_at < 0 ? name##_value : name##_item[name##_at])\n";
    void add_to(Launch& launch) const;
    /// What a product with this as its `beta` reads and writes of its output.
    std::uint64_t bytes_as_beta(const AnyView& output) const;

private:
    std::string_view operation_;
    Number value_;
    std::optional<AnyView> item_;
};

}  // namespace clave::detail
