#pragma once

#include "array/storage.hpp"
#include "core/access.hpp"
#include "graph/build.hpp"
#include "registry/arguments.hpp"

namespace clave::detail {

/// The items that `pick` leaves of a layout: a view of a view, and else an expression.
Value reindexed_value(const Arguments& given, const Value& value, const auto& pick) {
    if (const auto* view = value.get_if<AnyView>()) return with_layout(*view, pick(Access::layout(*view)));
    const AnyExpr array = given.array_of(value);
    return make_expr(
        reindex_node(node_of(array, given.name()), pick(dense_layout(array.shape())), given.name()));
}

}  // namespace clave::detail
