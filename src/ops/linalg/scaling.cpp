#include "ops/linalg/scaling.hpp"

#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/linalg/epilogue.hpp"
#include "ops/operands.hpp"
#include "types/types.hpp"

namespace clave::detail {
namespace {

/// An integer must fit the sum type.
Number in_sum_type(const Number& value, DType dtype) {
    const ScalarType sum = sum_type(dtype).scalar();
    return dtype.is_integer() ? convert_exactly(value, sum).value_or(value) : round_to(value, sum);
}

}  // namespace

Coefficient::Coefficient(const Number& value, DType dtype) : value_(in_sum_type(value, dtype)) {}

Coefficient::Coefficient(std::string_view operation, std::string_view name, const AnyExpr& value,
                         const AnyView& output)
    : operation_(operation) {
    const Node& node = *node_of(value, operation);
    const DType dtype = output.dtype();
    const bool may_round = dtype.is_complex() || (dtype.is_float() && !node.dtype.is_complex());
    if (node.is_plain_number && !may_round && !convert_exactly(node.value, dtype.scalar()))
        fail("{}: {} is {}, which {} cannot hold", operation, name, node.value, dtype);
    value_ = in_sum_type(node.is_plain_number ? node.value : Number(0), dtype);
    if (node.is_plain_number) return;
    if (value.shape().size() != 1 || !value.dtype().is_number()) {
        fail("{}: {} is {} of shape {}, and must be one number", operation, name, value.dtype(),
             value.shape());
    }
    if (!widens(node, computed_type(dtype)))
        fail("{}: {} is {} and would be narrowed to {}; cast it first", operation, name, value.dtype(),
             dtype);
    require_same_device(operation, output.device(), value.device());
    item_ = view_of(value.cast(sum_type(dtype)), operation).reshape({});
}

void Coefficient::add_to(Launch& launch) const {
    launch.number(value_);
    item_ ? add_array(launch, view_of(*item_, operation_), Use::read, operation_)
          : launch.arg(cl_mem{}).arg(std::int64_t{-1});
}

std::uint64_t Scaling::bytes_moved(std::uint64_t output_bytes) const {
    return output_bytes * (beta.is_zero() ? 1 : 2);
}

Invocation Multiplication::of(std::vector<AnyExpr> factors, const ProductTarget* target) && {
    Scaling scaling = Scaling::none(result.dtype);
    if (target != nullptr) {
        const AnyView& view = target->view;
        require_fit(name, view, factors[0].device(), result.dtype);
        if (view.shape() != result.shape) {
            fail("{}: shape {} times shape {} gives shape {}, but the output has shape {}", name, shapes[0],
                 shapes[1], result.shape, view.shape());
        }
        splits.clear();
        scaling = {{name, "alpha", target->alpha, view}, {name, "beta", target->beta, view}};
    }
    // Kernels add halves up in float32 anyway, so a result of that type needs no wider copy of them.
    const DType first = factors[0].dtype();
    const bool stay_narrow = computed_type(first) == result.dtype && factors.back().dtype() == first;
    for (AnyExpr& factor : factors) factor = factor.cast(stay_narrow ? first : result.dtype);
    Call call{
        .name = name, .results = {result}, .run = {}, .writes_strided = true, .splits = std::move(splits)};
    if (takes_epilogue && target == nullptr) {
        call.run_with_epilogue = [dtype = result.dtype, multiply = run](auto operands, const Body& epilogue) {
            multiply(operands, positions_of(epilogue, dtype), {{1, dtype}, {0, dtype}, &epilogue});
        };
    }
    call.run = [scaling, multiply = std::move(run)](auto operands, auto results) {
        multiply(operands, results[0], scaling);
    };
    return {std::move(call), std::move(factors), !scaling.beta.is_zero()};
}

}  // namespace clave::detail
