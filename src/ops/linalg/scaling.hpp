#pragma once

// What all products share: `y = alpha * product + beta * y`.

#include "ops/invocation.hpp"
#include "runtime/launch.hpp"

#include <functional>
#include <optional>
#include <string_view>

namespace clave::detail {

/// An `alpha` or a `beta`: a plain number, or one item on the device, which nobody waits for.
class Coefficient {
public:
    Coefficient(const Number& value, DType dtype);
    /// Converts it to the type of `output`.
    Coefficient(std::string_view operation, std::string_view name, const AnyExpr& value,
                const AnyView& output);

    /// For a kernel that has `source` before it: declare `COEFFICIENT(alpha)` and read `VALUE_OF(alpha)`.
    static constexpr std::string_view source =
        "#define COEFFICIENT(name) const REAL name##_value, global const REAL* name##_item, const long "
        "name##_at\n"
        "#define VALUE_OF(name) (name##_at < 0 ? name##_value : name##_item[name##_at])\n";
    void add_to(Launch& launch) const;
    /// Whether it is known to be 0.
    bool is_zero() const { return !item_ && value_.to_double() == 0; }

private:
    std::string_view operation_;
    Number value_;
    std::optional<AnyExpr> item_;
};

struct Scaling {
    /// That of a plain product.
    static Scaling none(DType dtype) { return {{1, dtype}, {0, dtype}}; }
    /// What a product reads and writes of its output.
    std::uint64_t bytes_moved(const AnyView& output) const;

    Coefficient alpha;
    Coefficient beta;
    /// If set, it takes the plain sums, and the output is only `positions_of` it.
    const Body* epilogue = nullptr;
};

/// A user's output for a product, and its coefficients as they were given.
struct ProductTarget {
    AnyView view;
    AnyExpr alpha = 1;
    AnyExpr beta = 0;
};

/// A checked product, whose kernels take views of any strides.
struct Multiplication {
    /// Checks the target, if there is one, and converts the dense factors to the result's type.
    Invocation of(std::vector<AnyExpr> factors, const ProductTarget* target) &&;

    std::string_view name;
    Shape left;
    Call::Result result;
    std::function<void(std::span<const AnyExpr> factors, const AnyView& output, const Scaling& scaling)> run;
    std::vector<Split> splits{};  ///< these hold only without a target
    bool takes_epilogue = false;
};

}  // namespace clave::detail
