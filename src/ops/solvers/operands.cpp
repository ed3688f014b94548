#include "ops/solvers/operands.hpp"

#include "core/fail.hpp"
#include "graph/build.hpp"
#include "ops/checks.hpp"
#include "runtime/context.hpp"
#include "types/types.hpp"

namespace clave::detail {
namespace {

/// Kernels count rows and columns in an int, and go a little past the last.
constexpr std::uint64_t most_rows = (std::uint64_t{1} << 31) - (1 << 20);

void require_countable(std::string_view name, const AnyExpr& matrices) {
    if (std::max(rows_of(matrices), columns_of(matrices)) > most_rows)
        fail("{}: a matrix has at most {} rows or columns, not shape {}", name, most_rows, matrices.shape());
}

}  // namespace

AnyExpr inexact_items(std::string_view name, const AnyExpr& a, ScalarType real) {
    require_array(name, a);
    require_numbers(name, a);
    return a.cast(a.dtype().is_inexact() ? computed_type(a.dtype()) : real_on(a.device(), real));
}

AnyExpr checked_matrices(std::string_view name, const AnyExpr& a) {
    AnyExpr items = inexact_items(name, a);
    if (items.shape().rank() < 2)
        fail<LinAlgError>("{}: it takes a matrix or a batch of them, not shape {}", name, items.shape());
    require_countable(name, items);
    return items;
}

AnyExpr checked_squares(std::string_view name, const AnyExpr& a) {
    AnyExpr items = checked_matrices(name, a);
    if (rows_of(items) != columns_of(items))
        fail<LinAlgError>("{}: the matrices must be square, not of shape {}", name, items.shape());
    return items;
}

LinearSystem::LinearSystem(std::string_view name, AnyExpr matrices, const AnyExpr& sides)
    : a(std::move(matrices)), b(inexact_items(name, sides)), has_vector(b.shape().rank() == 1) {
    require_same_device(name, a.device(), b.device());
    const auto refuse = [&](std::string_view why) {
        fail<LinAlgError>("{}: a of shape {} does not go with b of shape {}; {}", name, a.shape(),
                          sides.shape(), why);
    };
    if (has_vector) b = b.reshape({b.shape()[0], 1});
    if (b.shape().rank() == 0 || rows_of(b) != rows_of(a))
        refuse(batch_of(a.shape()).rank() == 0
                   ? "b needs as many rows as a"
                   : "b needs as many rows as a. Give a batch of vectors a last axis of 1");
    require_countable(name, b);
    const std::optional<Shape> common = broadcast_shapes(batch_of(a.shape()), batch_of(b.shape()));
    if (!common) refuse("their batches do not broadcast");
    batch = common.value_or(Shape());
    const NodePtr both[] = {node_of(a, name), node_of(b, name)};
    const DType dtype = common_type(name, TypeRule::common, both, {}).scalar;
    a = a.cast(dtype);
    b = b.cast(dtype);
}

Shape LinearSystem::solution_shape() const {
    return has_vector ? followed_by(batch, {columns_of(a)})
                      : followed_by(batch, {columns_of(a), columns_of(b)});
}

}  // namespace clave::detail
