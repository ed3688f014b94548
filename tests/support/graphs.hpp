#pragma once

// Graphs that have no device.

#include "core/layout.hpp"
#include "graph/build.hpp"
#include "schedule/schedule.hpp"

namespace clave::test {

inline AnyExpr input(
    const detail::Layout& layout, DType dtype = ScalarType::float32,
    std::shared_ptr<detail::GraphStorage> storage = std::make_shared<detail::GraphStorage>()) {
    return detail::make_expr(detail::input_node({}, dtype, layout, std::move(storage)));
}

inline AnyExpr dense(const Shape& shape) { return input(detail::dense_layout(shape)); }

inline AnyExpr map(std::string_view name, std::vector<AnyExpr> operands) {
    std::vector<detail::NodePtr> nodes;
    nodes.reserve(operands.size());
    for (const AnyExpr& operand : operands) nodes.push_back(detail::node_of(operand, name));
    operands.clear();
    return detail::make_expr(detail::map_node(detail::find_function(name), nodes, ScalarType::float32));
}

/// Over the axes whose bits are set.
inline AnyExpr sum_of(const AnyExpr& values, unsigned axes) {
    detail::Reducer reducer{.name = "sum",
                            .shape = values.shape(),
                            .operation = &detail::find_function("add"),
                            .result = values.dtype(),
                            .keeps_order = true};
    for (int axis = 0; axis < values.shape().rank(); ++axis) {
        if ((axes >> axis & 1U) != 0) reducer.axes.push_back(axis);
    }
    return detail::make_expr(detail::reduce_node(reducer, {&detail::node_of(values, "sum"), 1}));
}

inline detail::Schedule schedule_of(std::vector<AnyExpr> values,
                                    const detail::ScheduleOptions& options = {}) {
    std::vector<detail::Root> roots;
    roots.reserve(values.size());
    for (const AnyExpr& value : values) roots.push_back({detail::node_of(value, "test")});
    values.clear();
    return detail::make_schedule(roots, options);
}

}  // namespace clave::test
