#include "split/split_executor.hpp"

#include <clave/io.hpp>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "formats/arrays.hpp"
#include "runtime/kernel_log.hpp"

namespace clave::detail {
namespace {

/// The operand of a transpose that has not been made; else null.
NodePtr transposed_from(const AnyExpr& value) {
    const Deferred* deferred = deferred_of(*node_of(value, "eval"));
    return deferred && deferred->transposes() ? deferred->operand : nullptr;
}

/// An array like the value but of no rows, on which work shows the type and shape of its result.
AnyExpr no_rows_of(const AnyExpr& value) {
    return AnyArray::uninitialized(value.device(), value.dtype(), with_extent(value.shape(), 0, 0));
}

}  // namespace

bool is_deferred(const AnyExpr& value) { return node_of(value, "eval")->has_deferred; }

std::vector<AnyExpr> Pass::pieces(RowRange range, const StoredPiece& stored) const {
    std::vector<AnyExpr> result;
    for (const AnyExpr& value : values) result.push_back(rows_of(value, range, stored));
    return result;
}

AnyArray SplitExecutor::run(std::string_view text, const std::vector<FileBinding>& files,
                            const FileEvalOptions& options, const std::string* output) {
    if (output != nullptr) require_array_name(*output);
    std::vector<Binding> bindings = options.bindings;
    for (const auto& [name, path] : files) {
        if (extension_of(path) != ".npy")
            fail("only a .npy file is read in pieces, and '{}' is none; load it, and bind the array", path);
        auto file = std::make_shared<const NpyFile>(path);
        const Shape& shape = file->header().shape;
        bindings.push_back({name, shape.rank() == 0 || shape.size() == 0 ? load(device_, path) : open(file)});
    }
    EvalOptions settled = options.eval;
    settled.device = device_;
    AnySparseMatrix matrix;
    if (output != nullptr) settled.sparse_result = &matrix;
    const AnyExpr value =
        on_device(interpret(*this, text, bindings, options.sparse, settled), device_, settled);
    const KernelLog log(settled.kernels);
    const bool to_npy = output != nullptr && extension_of(*output) == ".npy";
    if (to_npy && splits(value)) {
        save_rows(plan({&value, 1}, true), value.shape(), *output);
        return AnyArray();
    }
    AnyArray result = splits(value) ? collect(plan({&value, 1}, true), value.shape()) : AnyArray(value);
    if (output == nullptr) return result;
    once([&] { matrix ? save(*output, matrix) : save(*output, result); });
    return AnyArray();
}

Pass SplitExecutor::plan(std::span<const AnyExpr> values, bool may_flatten) {
    Pass pass;
    for (const AnyExpr& value : values) {
        const NodePtr aligned =
            with_aligned_leaves(node_of(value, "eval"), [this](const AnyExpr& part) { return whole(part); });
        const NodePtr flat = may_flatten ? flattened(aligned) : nullptr;
        pass.values.push_back(make_expr(flat ? flat : aligned));
    }
    return pass;
}

AnyExpr SplitExecutor::whole(const AnyExpr& value) {
    if (!is_deferred(value)) return value;
    if (const NodePtr operand = transposed_from(value)) return Executor::transpose(make_expr(operand));
    if (value.shape().size() == 0) return AnyArray::uninitialized(device_, value.dtype(), value.shape());
    return collect(plan({&value, 1}, true), value.shape());
}

AnyExpr SplitExecutor::by_rows(const AnyExpr& value, const Unary& work) {
    if (!splits(value)) return work(whole(value));
    const AnyExpr model = work(no_rows_of(value));
    return make_expr(deferred_node(node_of(value, "eval"), model.dtype(),
                                   with_extent(model.shape(), 0, value.shape()[0]), work));
}

AnyExpr SplitExecutor::summed(const Pass& pass,
                              const std::function<AnyExpr(std::span<const AnyExpr>)>& work) {
    const CellsOf cells_of = [&](std::span<const AnyExpr> pieces, RowRange /*rows*/) {
        return Partials::Cells{view_of(work(pieces), "eval")};
    };
    std::vector<AnyExpr> nothing;
    for (const AnyExpr& value : pass.values) nothing.push_back(no_rows_of(value));
    return fold(pass, Partials(), {AnyArray(work(nothing))}, cells_of);
}

AnyExpr SplitExecutor::count(const AnyExpr& value, const Unary& work) {
    if (!splits(value)) return work(whole(value));
    return summed(plan({&value, 1}, true), [&](std::span<const AnyExpr> pieces) { return work(pieces[0]); });
}

AnyExpr SplitExecutor::product(const AnyExpr& left, const AnyExpr& right, const Binary& multiply) {
    const NodePtr turned = transposed_from(left);
    const int rank = left.shape().rank();
    if (right.shape().rank() > 2 || left.shape().size() == 0 || right.shape().size() == 0)
        return multiply(whole(left), whole(right));
    if (const NodePtr matrix = transposed_from(right); matrix && rank == 1)
        return product(make_expr(matrix), left, multiply);
    // In `x @ A` and `A.T @ B` the rows are the inner extent, so the pieces' products add up.
    if ((turned && rank == 2) || (rank == 1 && (splits(left) || splits(right)))) {
        const AnyExpr sides[] = {turned ? make_expr(turned) : left, right};
        return summed(plan(sides, false), [&](std::span<const AnyExpr> pieces) {
            return multiply(turned ? view_of(pieces[0], "@").transpose() : pieces[0], pieces[1]);
        });
    }
    const AnyExpr other = whole(right);
    if (!splits(left)) return multiply(whole(left), other);
    return by_rows(left, [multiply, stored = AnyExpr(view_of(other, "@"))](const AnyExpr& rows) {
        return multiply(rows, stored);
    });
}

AnyView SplitExecutor::reduce(const AnyExpr& values, Reduction how, const ReduceOptions& options) {
    if (!splits(values)) return Executor::reduce(values, how, options);
    // The ordinary call names an axis that does not exist, before it reads anything.
    if (options.axis && options.axis->begin()->index != 0 &&
        options.axis->begin()->index != -values.shape().rank())
        return clave::reduce(values, how, options);
    const Partials partials(how, options, values.shape(), values.dtype(), device_);
    const Pass pass = plan({&values, 1}, !options.axis);
    const std::uint64_t step = options.axis ? 1 : values.shape().size() / pass.rows();
    return fold(pass, partials, partials.blank(device_), [&](std::span<const AnyExpr> pieces, RowRange rows) {
        return partials.of(pieces[0], rows.first * step);
    });
}

AnyExpr SplitExecutor::transpose(const AnyExpr& value) {
    if (const NodePtr operand = transposed_from(value)) return make_expr(operand);
    if (!is_deferred(value)) return Executor::transpose(value);
    if (value.shape().rank() == 1) return value;
    const Shape& shape = value.shape();
    const std::vector<std::uint64_t> reversed(std::reverse_iterator(shape.end()),
                                              std::reverse_iterator(shape.begin()));
    return make_expr(deferred_node(node_of(value, "transpose"), value.dtype(), Shape(reversed), {}));
}

}  // namespace clave::detail
