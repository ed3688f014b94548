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
    /// Kernels take it in the sum type of `dtype`.
    Coefficient(const Number& value, DType dtype);
    /// Refuses a value that the type of `output` cannot take.
    Coefficient(std::string_view operation, std::string_view name, const AnyExpr& value,
                const AnyView& output);

    /// Passes a `COEFFICIENT` of arithmetic.cl.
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
    std::uint64_t bytes_moved(std::uint64_t output_bytes) const;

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
    std::array<Shape, 2> shapes;  ///< of the factors, as they were given
    Call::Result result;
    std::function<void(std::span<const AnyExpr> factors, const AnyView& output, const Scaling& scaling)> run;
    std::vector<Split> splits{};  ///< these hold only without a target
    bool takes_epilogue = false;
};

}  // namespace clave::detail
