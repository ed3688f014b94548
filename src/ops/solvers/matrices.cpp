#include "ops/solvers/matrices.hpp"

#include "core/access.hpp"
#include "graph/build.hpp"
#include "ops/linalg/batch.hpp"

#include <algorithm>
#include <vector>

namespace clave::detail {

Shape batch_of(const Shape& matrices) { return leading_axes(matrices, 2); }

Shape followed_by(const Shape& batch, std::initializer_list<std::uint64_t> last) {
    std::vector<std::uint64_t> extents(batch.begin(), batch.end());
    extents.insert(extents.end(), last);
    return Shape(extents);
}

AnyView block_of(AnyView matrices, Interval rows, Interval columns) {
    Layout& layout = Access::layout(matrices);
    int axis = layout.shape.rank() - 2;
    for (const Interval part : {rows, columns}) {
        layout.shape = with_extent(layout.shape, axis, std::min(part.end, layout.shape[axis]) - part.first);
        layout.offset += static_cast<std::int64_t>(part.first) * layout.strides[axis++];
    }
    return matrices;
}

AnyView diagonal_of(AnyView matrices) {
    matrices = block_of(matrices, {0, columns_of(matrices)}, {0, 1});
    Layout& layout = Access::layout(matrices);
    layout.strides[layout.shape.rank() - 2] += layout.strides[layout.shape.rank() - 1];
    return matrices;
}

AnyView reversed(AnyView matrices, bool columns_too) {
    Layout& layout = Access::layout(matrices);
    const int rank = layout.shape.rank();
    for (int axis = rank - 2; axis < (columns_too ? rank : rank - 1); ++axis) {
        layout.offset += static_cast<std::int64_t>(layout.shape[axis] - 1) * layout.strides[axis];
        layout.strides[axis] = -layout.strides[axis];
    }
    return matrices;
}

AnyView with_batch(AnyView matrices, const Shape& batch) {
    const Layout flat = Access::layout(matrices);
    Layout& layout = Access::layout(matrices);
    layout = dense_layout(batch, flat.offset);
    layout.shape = followed_by(batch, {flat.shape[1], flat.shape[2]});
    for (int axis = 0; axis < batch.rank(); ++axis) layout.strides[axis] *= flat.strides[0];
    std::copy_n(&flat.strides[1], 2, &layout.strides[batch.rank()]);
    return matrices;
}

AnyExpr conjugates_of(const AnyExpr& items) {
    return items.dtype().is_complex() ? AnyExpr::call("conj", {items}) : items;
}

AnyExpr identity_matrix(const Device& device, DType dtype, std::uint64_t rows, std::uint64_t columns) {
    const AnyExpr distance =
        make_expr(position_node(device, {Shape(rows, columns), {-1, 1}}, ScalarType::int32));
    return AnyExpr::call("equal", {distance, 0}).cast(dtype);
}

void fill_with_identity(const AnyView& matrices) {
    matrices.assign(
        identity_matrix(matrices.device(), matrices.dtype(), rows_of(matrices), columns_of(matrices)));
}

}  // namespace clave::detail
