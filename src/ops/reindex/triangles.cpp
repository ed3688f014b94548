// tril and triu.

#include "core/fail.hpp"
#include "ops/reindex/positions.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

/// Keeps the items whose column less their row compares so with the diagonal.
AnyExpr triangle(std::string_view operation, const AnyExpr& a, std::string_view comparison,
                 std::int64_t diagonal) {
    const NodePtr& array = array_node(a, operation);
    const Shape& shape = array->shape();
    if (shape.rank() == 0) fail("{}: an array of shape () has no diagonal", operation);
    // As in NumPy, a vector stands for each row of a square.
    const auto columns = static_cast<std::int64_t>(shape.end()[-1]);
    const auto rows = static_cast<std::int64_t>(shape.end()[shape.rank() == 1 ? -1 : -2]);
    const NodePtr distance =
        position_node(array->device, {Shape(rows, columns), {-1, 1}},
                      std::max(rows, columns) <= INT32_MAX ? ScalarType::int32 : ScalarType::int64);
    const NodePtr is_kept =
        call_by_name(comparison, {distance, number_node(std::clamp(diagonal, -rows, columns))});
    return make_expr(
        call_by_name("where", {is_kept, array, with_strength(zeros_like(*array), array->strength)}));
}

}  // namespace
}  // namespace detail

AnyExpr tril(const AnyExpr& a, std::int64_t diagonal) {
    return detail::triangle("tril", a, "less_equal", diagonal);
}

AnyExpr triu(const AnyExpr& a, std::int64_t diagonal) {
    return detail::triangle("triu", a, "greater_equal", diagonal);
}

}  // namespace clave
