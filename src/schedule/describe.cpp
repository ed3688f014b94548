// What traces and `explain` say of kernels.

#include "core/fail.hpp"
#include "graph/user_function.hpp"
#include "schedule/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::detail {
namespace {

using Names = std::vector<std::string>;

void add_once(Names& names, std::string name) {
    if (!name.empty() && std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
}

/// Leaves out what the user did not write.
void add_functions(Names& names, const Body& body) {
    for (const Step& step : body.steps) {
        if (step.function() != nullptr) add_once(names, step.function()->name);
        if (step.kind == NodeKind::reduce && step.arity != 0)
            add_once(names, std::string(step.reducer().name));
        if (step.kind == NodeKind::lookup) add_once(names, "lookup");
        const std::string_view name = step.map() != nullptr ? step.map()->name : "";
        if (name.starts_with("_random")) add_once(names, "random");
        if (!name.starts_with('_')) add_once(names, std::string(name));
    }
}

std::string applied(std::string_view operation, const Names& names) {
    return names.empty() ? std::string(operation) : fmt::format("{}({})", operation, fmt::join(names, ", "));
}

std::string title_of_kernel(const ScheduledKernel& kernel) {
    if (kernel.kind == ScheduledKernel::Kind::map || kernel.kind == ScheduledKernel::Kind::rows)
        return title_of(kernel.bodies[0], {});
    Names before;
    for (const Body& body : kernel.bodies) {
        if (!body.writes()) add_functions(before, body);
    }
    std::string title = applied(
        kernel.kind == ScheduledKernel::Kind::reduce ? reductions_title(kernel.bodies[1]) : kernel.name,
        before);
    if (kernel.bodies.back().writes()) add_functions_to_title(title, kernel.bodies.back());
    return title;
}

/// `input 1`, `temporary 1` and `result 1`, each counted from 1.
Names name_buffers(const Schedule& schedule) {
    Names names(schedule.buffers.size());
    for (std::size_t i = 0; i < schedule.results.size(); ++i)
        names[schedule.results[i].buffer] = fmt::format("result {}", i + 1);
    std::array<int, 2> counts{};
    for (std::size_t i = 0; i < names.size(); ++i) {
        const bool is_input = schedule.buffers[i].storage != nullptr;
        if (names[i].empty())
            names[i] = fmt::format("{} {}", is_input ? "input" : "temporary", ++counts[is_input ? 1 : 0]);
    }
    return names;
}

/// The items that a stream moves through.
Shape shape_of(const Stream& stream, const Shape& shape) {
    std::vector<std::uint64_t> extents;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        if (stream.strides[axis] != 0) extents.push_back(shape[axis]);
    }
    for (const IndexedAxis& axis : stream.indexed.span()) {
        if (extents.size() < Shape::max_rank) extents.insert(extents.begin(), axis.extent);
    }
    if (stream.inner_stride != 0 && extents.size() < Shape::max_rank) extents.push_back(stream.inner_length);
    return Shape(extents);
}

}  // namespace

std::string title_of(const Body& body, std::string_view operation) {
    Names names;
    add_functions(names, body);
    if (!body.writes()) return applied(operation, names);
    if (!names.empty()) return fmt::format("{}", fmt::join(names, ", "));
    const NodeKind leaf = body.steps.front().kind;
    if (leaf == NodeKind::input) return body.steps.size() == 1 ? "copy" : "cast";
    return leaf == NodeKind::position ? "iota" : "fill";
}

std::string reductions_title(const Body& epilogue) {
    Names names;
    for (const Step& step : epilogue.steps) {
        if (step.is_row_reduction()) add_once(names, std::string(step.reducer().name));
    }
    return fmt::format("{}", fmt::join(names, " and "));
}

void add_functions_to_title(std::string& title, const Body& epilogue) {
    Names names;
    add_functions(names, epilogue);
    for (const std::string& name : names) title += ", " + name;
}

std::string describe(const Schedule& schedule, std::size_t first) {
    const Names names = name_buffers(schedule);
    std::string text;
    for (const ScheduledKernel& kernel : schedule.kernels) {
        text += fmt::format("kernel {}: {}\n", first++, title_of_kernel(kernel));
        const auto line = [&](std::string_view verb, int buffer, DType dtype, const Shape& shape) {
            text += fmt::format("  {:6} {}: {} {}\n", verb, names[buffer], dtype, shape);
        };
        for (const Stream::Role role : {Stream::Role::input, Stream::Role::output}) {
            for (const Body& body : kernel.bodies) {
                for (const Stream& stream : body.streams) {
                    if (stream.role != role) continue;
                    line(role == Stream::Role::input ? "reads" : "writes", stream.buffer, stream.dtype,
                         shape_of(stream, body.shape));
                }
            }
        }
        for (const BufferView& place : kernel.outputs)
            line("writes", place.buffer, place.dtype, place.layout.shape);
    }
    return text;
}

}  // namespace clave::detail
