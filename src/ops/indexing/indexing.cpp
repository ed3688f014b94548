// gather, scatter and scatter_add: their checks, and the cases that need a copy.

#include <clave/indexing.hpp>
#include <clave/reindex.hpp>

#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/indexing/move.hpp"
#include "ops/indexing/selection.hpp"
#include "ops/indexing/words.hpp"
#include "ops/invocation.hpp"
#include "ops/operands.hpp"
#include "registry/entry.hpp"
#include "types/types.hpp"

namespace clave {
namespace detail {
namespace {

/// The shape of `indexed[indices]`.
Shape picked_shape(std::string_view operation, const Shape& indexed, const Shape& indices) {
    if (indexed.rank() == 0) fail("{}: an array of shape () has no rows to index", operation);
    if (indices.rank() + indexed.rank() - 1 > Shape::max_rank) {
        fail<SubscriptError>("{}: indices of shape {} into shape {} give more than {} axes", operation,
                             indices, indexed, Shape::max_rank);
    }
    return joined(indices, indexed, 1);
}

/// Moves unless something is empty. Even then each index must pick a row.
void move_rows(const Move& move, const Shape& indexed) {
    if (indexed.size() == 0 || move.indices.shape().size() == 0)
        return require_inside(move.operation, move.indices, indexed[0]);
    run(move);
}

/// A GPU adds to a narrow integer through the 32-bit word around it, which an adopted buffer may end within.
bool ends_within_a_word(const AnyView& target, std::string_view operation) {
    Storage& storage = storage_of(target, operation);
    const std::uint64_t end = round_up(byte_range(target).end, 4);
    return storage.context().tuning().gpu_shape && end > storage.capacity() &&
           end > query<std::size_t>(clGetMemObjectInfo, storage.buffer(operation, Use::write), CL_MEM_SIZE);
}

/// Sees complex items as a last axis of two real ones.
void add_by_parts(Move& move) {
    Layout& layout = Access::layout(move.target);
    const int rank = layout.shape.rank();
    layout.shape = joined(layout.shape, Shape(2), 0);
    layout.offset *= 2;
    for (std::int64_t& stride : layout.strides) stride *= 2;
    layout.strides[rank] = 1;
    Access::dtype(move.target) = part_type(move.target.dtype().scalar());
    const AnyExpr parts[] = {AnyExpr::call("real", {move.values}), AnyExpr::call("imag", {move.values})};
    move.values = stack(parts, Axis{-1});
}

void scatter_into(std::string_view operation, Motion motion, const AnyView& target, const AnyExpr& indices,
                  const AnyExpr& values) {
    Storage& storage = begin_write(target, operation);
    storage.require_unmapped(operation);
    if (motion == Motion::add) require_numbers(operation, target);
    Move move{operation, motion, target, checked_indices(operation, indices, storage.device()), {}};
    move.values =
        checked_values(operation, values, target, picked_shape(operation, target.shape(), indices.shape()));
    if (motion == Motion::add && target.dtype().is_complex()) add_by_parts(move);
    // Halves add up in floats, and round once.
    const bool needs_copy =
        motion == Motion::add && (target.dtype().is_half() || ends_within_a_word(target, operation));
    if (needs_copy) {
        move.target = AnyArray(AnyExpr(target).cast(computed_type(target.dtype())));
        move.values = move.values.cast(move.target.dtype());
    }
    move_rows(move, target.shape());
    if (needs_copy) target.assign(AnyExpr(move.target).cast(target.dtype()));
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
    Invocation call =
        gather_call(detail::take(std::move(values)), detail::take(std::move(indices)), &result.target);
    std::move(call).run_into(result.target);
}

void scatter(const AnyView& target, const AnyExpr& indices, const AnyExpr& values) {
    detail::scatter_into("scatter", detail::Motion::scatter, target, indices, values);
}

void scatter_add(const AnyView& target, const AnyExpr& indices, const AnyExpr& values) {
    detail::scatter_into("scatter_add", detail::Motion::add, target, indices, values);
}

}  // namespace clave
