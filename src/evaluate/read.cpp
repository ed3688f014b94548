// Reading expressions on the host. Only the items that are asked for are computed.

#include <clave/view.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"
#include "types/variables.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

const Node& numbers_of(const AnyExpr& value, std::string_view operation) {
    const Node& node = *node_of(value, operation);
    if (!node.dtype.is_number()) fail("{}: items of {} are not numbers", operation, node.dtype);
    return node;
}

}  // namespace

AnyExpr as_promoted(const AnyExpr& floats) {
    if (!floats.dtype().is_float() || floats.dtype().is_half())
        require_dtype("Expr", ScalarType::float64, floats.dtype());
    return make_expr(with_strength(node_of(floats, "Expr"), Strength::promoted));
}

void copy_promoted(const AnyExpr& floats, std::span<double> host) {
    if (floats.dtype() == ScalarType::float64) return floats.copy_to(std::as_writable_bytes(host));
    std::vector<float> narrow(host.size());
    floats.copy_to(std::as_writable_bytes(std::span(narrow)));
    std::ranges::copy(narrow, host.begin());
}

}  // namespace detail

void AnyExpr::get(Index index, void* item) const {
    const std::int64_t position = detail::checked_position(shape(), index, "at");
    const AnyExpr one =
        shape().size() == 1 ? *this : detail::make_expr(reindex_node(node_, {{}, {}, position}, "at"));
    detail::view_of(one, "at").item(item);
}

void AnyExpr::item(void* item) const {
    detail::require_one_item(shape());
    detail::view_of(*this, "item").item(item);
}

void AnyExpr::copy_to(std::span<std::byte> host) const { detail::view_of(*this, "copy_to").copy_to(host); }

AnyArray AnyExpr::to(const Device& target) const {
    detail::context_of(target, "to");
    return target == device() ? AnyArray(*this) : detail::view_of(*this, "to").to(target);
}

Number AnyExpr::at(Index index) const {
    detail::NumberBits bits{};
    const DType type = detail::numbers_of(*this, "at").dtype;
    get(index, &bits);
    return {type, &bits};
}

Number AnyExpr::item() const {
    detail::require_one_item(shape());
    const detail::Node& node = detail::numbers_of(*this, "item");
    return node.kind == detail::NodeKind::constant ? node.value : at(0);
}

}  // namespace clave
