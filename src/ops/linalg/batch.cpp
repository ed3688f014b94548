#include "ops/linalg/batch.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace clave::detail {
namespace {

/// A larger graph is taken to change along every axis.
constexpr int most_nodes_searched = 64;

/// Whether a node's items may change along an axis, which is counted from the last as 1.
bool changes_along(const Node& node, int from_last, int& nodes_left) {
    const int axis = node.shape().rank() - from_last;
    if (axis < 0 || node.shape()[axis] == 1 || node.kind == NodeKind::constant) return false;
    if (node.storage || node.kind == NodeKind::position || node.kind == NodeKind::reindex)
        return node.layout.strides[axis] != 0;
    if (!is_map(node.kind) || --nodes_left < 0) return true;
    return std::ranges::any_of(node.operands, [&](const Node::Link& link) {
        return changes_along(*link.node, from_last, nodes_left);
    });
}

}  // namespace

Batch::Batch(const std::array<Layout, 3>& layouts) {
    const Shape& shape = layouts[output].shape;
    std::array<Layout, 3> spread;
    std::ranges::transform(layouts, spread.begin(),
                           [&](const Layout& layout) { return broadcast_layout(layout, shape); });
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        if (shape[axis] == 1) continue;
        const Run run{shape[axis],
                      {spread[0].strides[axis], spread[1].strides[axis], spread[2].strides[axis]}};
        Run& inner = axes_.at(rank_ - 1);
        const auto follows = [&inner](std::int64_t stride, std::int64_t inner_stride) {
            return stride == inner_stride * static_cast<std::int64_t>(inner.extent);
        };
        if (inner.extent == 1) {
            inner = run;
        } else if (std::ranges::equal(run.strides, inner.strides, follows)) {
            inner.extent *= run.extent;
        } else {
            axes_.at(rank_++) = run;
        }
    }
}

std::uint64_t Batch::count() const {
    std::uint64_t count = 1;
    for (const Run& run : std::span(axes_).first(rank_)) count *= run.extent;
    return count;
}

std::uint64_t Batch::distinct(Operand operand) const {
    std::uint64_t count = 1;
    for (const Run& run : std::span(axes_).first(rank_)) count *= run.strides[operand] != 0 ? run.extent : 1;
    return count;
}

bool Batch::is_one_matrix(std::uint64_t rows, std::int64_t left_stride, std::int64_t output_stride) const {
    const auto length = static_cast<std::int64_t>(rows);
    return rank_ == 1 &&
           axes_[0].strides == std::array<std::int64_t, 3>{length * left_stride, 0, length * output_stride};
}

std::int64_t Batch::stride_bits(Operand operand) const {
    std::int64_t bits = 0;
    for (const Run& run : std::span(axes_).first(rank_)) bits |= run.strides[operand];
    return bits;
}

Batch Batch::with_dense(Operand operand, std::uint64_t distance) const {
    Batch changed = *this;
    for (Run& run : std::span(changed.axes_).first(rank_)) {
        run.strides[operand] = run.extent == 1 ? 0 : static_cast<std::int64_t>(distance);
        distance *= run.extent;
    }
    return changed;
}

Batch Batch::with_factors_swapped() const {
    Batch changed = *this;
    for (Run& run : changed.axes_) std::swap(run.strides[left], run.strides[right]);
    return changed;
}

Batch Batch::with_last_axis(std::uint64_t extent, const std::array<std::int64_t, 3>& strides) const {
    Batch changed = *this;
    if (count() > 1) {
        std::shift_right(changed.axes_.begin(), changed.axes_.end(), 1);
        ++changed.rank_;
    }
    changed.axes_[0] = {extent, strides};
    return changed;
}

// Each time that the axes within one start again, an operand jumps by what their strides leave of its own.
std::string Batch::definitions() const {
    std::string parameters;
    std::string jumps;
    for (std::size_t i = 1; i < rank_; ++i) {
        parameters += fmt::format(
            ", const ulong period{0}, const long left_jump{0}, const long right_jump{0}, const long "
            "output_jump{0}",
            i);
        jumps += fmt::format(" + (long)(({1})(index) / ({1})period{0}) * operand##_jump{0}", i,
                             count() <= UINT32_MAX ? "uint" : "ulong");
    }
    return "#define BATCH_PARAMETERS " + parameters + "\n#define BATCH_JUMPS(operand, index) (0" + jumps +
           ")\n";
}

void Batch::add_to(Launch& launch) const {
    std::uint64_t period = 1;
    for (std::size_t i = 1; i < rank_; ++i) {
        const Run& inner = axes_[i - 1];
        launch.arg(period *= inner.extent);
        for (const Operand operand : {left, right, output})
            launch.arg(axes_[i].strides[operand] -
                       inner.strides[operand] * static_cast<std::int64_t>(inner.extent));
    }
}

Shape leading_axes(const Shape& shape, int dropped) {
    return Shape(std::span(shape.begin(), shape.end() - dropped));
}

Layout leading_axes(const AnyView& view, int dropped) {
    Layout layout = Access::layout(view);
    layout.shape = leading_axes(layout.shape, dropped);
    return layout;
}

Shape batch_shape(std::string_view name, const Shape& a, const Shape& b, std::array<int, 2> own,
                  std::initializer_list<std::uint64_t> last) {
    const Shape batches[] = {leading_axes(a, own[0]), leading_axes(b, own[1])};
    const std::optional<Shape> batch = broadcast_shapes(batches[0], batches[1]);
    if (!batch) {
        fail("{}: cannot multiply shape {} by shape {}; batches of shapes {} and {} do not broadcast", name,
             a, b, batches[0], batches[1]);
    }
    std::array<std::uint64_t, Shape::max_rank> extents{};
    auto* const end = std::ranges::copy(last, std::ranges::copy(*batch, extents.data()).out).out;
    return Shape(std::span(extents.data(), end));
}

AnyExpr without_repeats(AnyExpr factor, int own) {
    const Shape shape = factor.shape();
    const NodePtr node = Access::node(factor);
    for (int axis = 0; axis < shape.rank() - own; ++axis) {
        int nodes_left = most_nodes_searched;
        if (shape[axis] > 1 && !(lock_graph(), changes_along(*node, shape.rank() - axis, nodes_left)))
            factor = factor.slice(0, 1, 1, Axis{axis});
    }
    return factor;
}

std::vector<Split> batch_splits(const Shape& a, const Shape& b, std::array<int, 2> own) {
    const int ranks[] = {a.rank() - own[0], b.rank() - own[1]};
    const int rank = std::max(ranks[0], ranks[1]);
    std::vector<Split> splits;
    for (int axis = 0; axis < rank; ++axis) {
        const auto axis_in = [&](const Shape& shape, int batch_rank) {
            const int found = axis - (rank - batch_rank);
            return found >= 0 && shape[found] != 1 ? found : Split::whole;
        };
        const Split split{{axis_in(a, ranks[0]), axis_in(b, ranks[1])}, axis};
        if (split.operands[0] != Split::whole || split.operands[1] != Split::whole) splits.push_back(split);
    }
    return splits;
}

}  // namespace clave::detail
