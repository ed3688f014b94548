// gather, scatter and scatter_add: their checks, and the cases that need a copy.

#include <clave/indexing.hpp>

#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/indexing/move.hpp"
#include "ops/indexing/words.hpp"
#include "ops/invocation.hpp"
#include "ops/operands.hpp"
#include "registry/entry.hpp"
#include "types/structs.hpp"

namespace clave {
namespace detail {
namespace {

/// The indices as an array; a plain number gets rank 0.
AnyExpr checked_indices(std::string_view operation, const AnyExpr& indices, const Device& device) {
    const Node& node = *node_of(indices, operation);
    if (!node.dtype.is_integer()) {
        fail("{}: indices must be integers, not {}; {}", operation, node.dtype,
             node.dtype == ScalarType::boolean ? "compress and where take a mask" : "cast them first");
    }
    if (node.is_plain_number) return make_expr(full_node(device, {}, node.value));
    require_same_device(operation, device, node.device);
    return indices;
}

/// The shape of `indexed[indices]`.
Shape picked_shape(std::string_view operation, const Shape& indexed, const Shape& indices) {
    if (indexed.rank() == 0) fail("{}: an array of shape () has no rows to index", operation);
    if (indices.rank() + indexed.rank() - 1 > Shape::max_rank) {
        fail("{}: indices of shape {} into shape {} give more than {} axes", operation, indices, indexed,
             Shape::max_rank);
    }
    return joined(indices, indexed, 1);
}

/// Moves unless something is empty. Even then each index must pick a row.
void move_rows(const Move& move, const Shape& indexed) {
    if (indexed.size() == 0 || move.indices.shape().size() == 0)
        return require_inside(move.operation, move.indices, indexed[0]);
    run(move);
}

/// The values in the target's type, by the rules of `assign`.
AnyExpr checked_values(std::string_view operation, const AnyExpr& values, const AnyView& target,
                       const Shape& shape) {
    const NodePtr& node = node_of(values, operation);
    const DType dtype = target.dtype();
    if (node->is_plain_number)
        return make_expr(full_node(target.device(), {}, cast_node(node, dtype, operation)->value));
    require_same_device(operation, target.device(), node->device);
    if (!widens(*node, dtype))
        fail("{}: values of {} do not fit a target of {}; cast them first", operation, node->dtype, dtype);
    require_same_layout(operation, node->dtype, dtype);
    if (broadcast_shapes(node->shape(), shape) != shape) {
        fail("{}: values of shape {} do not broadcast to shape {}, which the indices pick from shape {}",
             operation, node->shape(), shape, target.shape());
    }
    return values.cast(dtype);
}

/// A GPU adds to a narrow integer through the 32-bit word around it, which an adopted buffer may end within.
bool ends_within_a_word(const AnyView& target, std::string_view operation) {
    Storage& storage = storage_of(target, operation);
    const std::uint64_t end = round_up(byte_range(target).end, 4);
    return storage.context().tuning().gpu_shape && end > storage.capacity() &&
           end > query<std::size_t>(clGetMemObjectInfo, storage.buffer(operation, Use::write), CL_MEM_SIZE);
}

void scatter_into(std::string_view operation, Motion motion, const AnyView& target, const AnyExpr& indices,
                  const AnyExpr& values) {
    Storage& storage = begin_write(target, operation);
    storage.require_unmapped(operation);
    if (motion == Motion::add) require_numbers(operation, target);
    Move move{operation, motion, target, checked_indices(operation, indices, storage.device()), {}};
    move.values =
        checked_values(operation, values, target, picked_shape(operation, target.shape(), indices.shape()));
    const bool needs_copy = motion == Motion::add && ends_within_a_word(target, operation);
    if (needs_copy) move.target = target.clone();
    move_rows(move, target.shape());
    if (needs_copy) target.assign(move.target);
}

/// It checks the indices as it runs, so it is never left for later.
Invocation gather_call(const AnyExpr& values, const AnyExpr& indices, const AnyView* target = nullptr) {
    constexpr std::string_view name = "gather";
    const AnyExpr picks = checked_indices(name, indices, device_of(name, values, "values"));
    const Shape shape = picked_shape(name, values.shape(), picks.shape());
    if (shape.size() == 0) require_inside(name, picks, values.shape()[0]);
    const auto run = [name, target](auto operands, auto results) {
        const bool is_users = target != nullptr && may_overlap(*target, results[0]);
        move_rows({name, Motion::gather, results[0], operands[1], operands[0], is_users},
                  operands[0].shape());
    };
    return {{.name = name, .results = {{values.dtype(), shape}}, .run = run, .fuses = true}, {values, picks}};
}

AnyView gathered(Arguments& given) {
    AnyExpr values = given.array("values");
    AnyExpr indices = given.indices("indices");
    if (given.target() == nullptr) return gather(values, indices);
    given.release();
    gather(std::move(values), std::move(indices), {*given.target()});
    return *given.target();
}

template <auto& Scatter>
AnyView scattered(const Arguments& given) {
    AnyView target = given.updated("target");
    Scatter(target, given.indices("indices"), given.stored_as("values", target.dtype()));
    return target;
}

const Entry gather_entry(
    {"gather", "values, indices, *, out=None",
     "`values[indices]`: the indices' shape, with a row of the values in the place of each."},
    gathered);

const Entry scatter_entry(
    {"scatter", "&target, indices, values",
     "`target[indices] = values`, which broadcast. A row that is named twice gets the last of its values."},
    scattered<scatter>);

const Entry scatter_add_entry({"scatter_add", "&target, indices, values",
                               "NumPy's `add.at`: each value is added, also to a row that is named twice."},
                              scattered<scatter_add>);

}  // namespace
}  // namespace detail

AnyArray gather(const AnyExpr& values, const AnyExpr& indices) {
    return detail::gather_call(values, indices).run();
}

void gather(AnyExpr values, AnyExpr indices, const Out<AnyView>& result) {
    using namespace detail;
    Invocation call = gather_call(take(std::move(values)), take(std::move(indices)), &result.target);
    std::move(call).run_into(result.target);
}

void scatter(const AnyView& target, const AnyExpr& indices, const AnyExpr& values) {
    detail::scatter_into("scatter", detail::Motion::scatter, target, indices, values);
}

void scatter_add(const AnyView& target, const AnyExpr& indices, const AnyExpr& values) {
    detail::scatter_into("scatter_add", detail::Motion::add, target, indices, values);
}

}  // namespace clave
