#include "ops/checks.hpp"
#include "core/fail.hpp"
#include "ops/sparse/csr.hpp"
#include "runtime/context.hpp"

namespace clave::detail {
namespace {

void check_values(std::string_view operation, const Shape& shape, const AnyExpr& values) {
    if (shape.rank() != 2) fail("{}: a matrix has a shape (m, n), not {}", operation, shape);
    require_array(operation, values);
    if (values.shape().rank() != 1)
        fail("{}: the values have shape {}, and must be a vector", operation, values.shape());
    require_sparse_type(operation, values.device(), values.dtype());
}

void check_integers(std::string_view operation, std::string_view name, const AnyExpr& items,
                    const AnyExpr& values) {
    require_array(operation, items);
    require_same_device(operation, values.device(), items.device());
    if (!items.dtype().is_integer())
        fail("{}: the {} are {}, and must be integers", operation, name, items.dtype());
}

void check_indices(std::string_view operation, const Shape& shape, int axis, const AnyExpr& indices,
                   const AnyExpr& values) {
    const std::string_view name = axis == 0 ? "rows" : "columns";
    check_integers(operation, name, indices, values);
    if (indices.shape() != values.shape()) {
        fail("{}: the {} have shape {}, but the values have shape {}", operation, name, indices.shape(),
             values.shape());
    }
    // A negative index wraps to a very large one.
    if (const auto at =
            first_true(AnyExpr::call("greater_equal", {indices.cast(ScalarType::uint64), shape[axis]}))) {
        fail("{}: {}[{}] is {}, which is outside a matrix of shape {}", operation, name, *at, indices.at(*at),
             shape);
    }
}

}  // namespace

void check_triplets(const Shape& shape, const AnyExpr& rows, const AnyExpr& columns, const AnyExpr& values) {
    check_values("from_triplets", shape, values);
    check_indices("from_triplets", shape, 0, rows, values);
    check_indices("from_triplets", shape, 1, columns, values);
}

void check_csr(const Shape& shape, const AnyExpr& offsets, const AnyExpr& columns, const AnyExpr& values) {
    check_values("from_csr", shape, values);
    check_integers("from_csr", "offsets", offsets, values);
    const std::uint64_t rows = shape[0];
    if (offsets.shape() != Shape(rows + 1)) {
        fail("from_csr: a matrix of shape {} takes offsets of shape {}, but they have shape {}", shape,
             Shape(rows + 1), offsets.shape());
    }
    if (const Number first = offsets.at(0); first.to_double() != 0)
        fail("from_csr: offsets[0] is {}, and must be 0", first);
    if (const auto at =
            first_true(AnyExpr::call("less", {offsets.slice(1, rows + 1), offsets.slice(0, rows)}))) {
        fail("from_csr: offsets[{}] is {}, which is less than the {} before it", *at + 1, offsets.at(*at + 1),
             offsets.at(*at));
    }
    const std::uint64_t count = values.shape().size();
    if (const Number last = offsets.at(rows); last.to_double() != static_cast<double>(count))
        fail("from_csr: the last offset is {}, but there are {} values", last, count);
    check_indices("from_csr", shape, 1, columns, values);
}

}  // namespace clave::detail
