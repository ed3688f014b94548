// `Expr<PromotedDouble>`, whose items a device without doubles holds as floats.

#include <clave/array.hpp>

#include "evaluate/evaluate.hpp"

namespace clave::detail {

AnyExpr as_promoted(const AnyExpr& floats) {
    if (!floats.dtype().is_float()) require_dtype("Expr", ScalarType::float64, floats.dtype());
    return make_expr(with_strength(node_of(floats, "Expr"), Strength::promoted));
}

std::vector<double> promoted_items(const AnyExpr& floats) {
    const AnyView items = view_of(floats, "to_vector");
    if (items.dtype() == ScalarType::float64) return View<const double>(items).to_vector();
    const std::vector<float> narrow = View<const float>(items).to_vector();
    return {narrow.begin(), narrow.end()};
}

double promoted_item(const AnyExpr& floats, std::optional<Index> index) {
    const AnyView items = view_of(floats, index ? "at" : "item");
    std::uint64_t bits = 0;
    index ? items.get(*index, &bits) : items.item(&bits);
    return Number(items.dtype(), &bits).to_double();
}

}  // namespace clave::detail
