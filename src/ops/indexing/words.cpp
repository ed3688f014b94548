#include "ops/indexing/words.hpp"

#include "core/access.hpp"
#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"

#include <algorithm>
#include <array>

namespace clave::detail {
namespace {

/// Whether an axis, counted from the last as 0, steps by so many items.
bool steps_by(const Layout& layout, int from_last, std::uint64_t items) {
    const int axis = layout.shape.rank() - 1 - from_last;
    return layout.shape[axis] == 1 || layout.strides[axis] == static_cast<std::int64_t>(items);
}

/// The layout in words, with its last `merged` axes, of `run` items, as one.
Layout in_words(const Layout& layout, int merged, std::uint64_t run, std::int64_t item, std::int64_t word) {
    int rank = layout.shape.rank() - merged;
    std::array<std::uint64_t, Shape::max_rank> extents{};
    std::copy_n(layout.shape.begin(), rank, extents.begin());
    Layout result{{}, {}, layout.offset * item / word};
    for (int axis = 0; axis < rank; ++axis) result.strides[axis] = layout.strides[axis] * item / word;
    if (const std::uint64_t words = run * item / word; words > 1) {
        extents.at(rank) = words;
        result.strides[rank++] = 1;
    }
    result.shape = Shape(std::span(extents).first(rank));
    return result;
}

}  // namespace

void see_as_words(AnyView& target, AnyExpr& values, int row_rank) {
    const Node& node = *Access::node(values);
    const auto lock = lock_graph();
    // A bool is not copied as its byte, which a user's kernel may have left at any value.
    if (!node.storage || node.dtype == ScalarType::boolean) return;
    Layout& to = Access::layout(target);
    const Layout& from = node.layout;

    int merged = 0;
    std::uint64_t run = 1;
    for (; merged < row_rank && steps_by(to, merged, run) && steps_by(from, merged, run); ++merged)
        run *= to.shape[to.shape.rank() - 1 - merged];
    if (std::max(to.shape.rank(), from.shape.rank()) - merged == Shape::max_rank) return;

    auto places = static_cast<std::int64_t>(run) | to.offset | from.offset;
    for (const Layout* layout : std::array<const Layout*, 2>{&to, &from}) {
        for (int axis = 0; axis < layout->shape.rank() - merged; ++axis)
            places |= layout->shape[axis] == 1 ? 0 : layout->strides[axis];
    }
    const auto item = static_cast<std::int64_t>(node.dtype.size());
    const std::int64_t word = std::min<std::int64_t>((places & -places) * (item & -item), 16);

    const DType dtype = word == 16 ? DType::structure(16) : DType(integer_type(word, false));
    NodePtr words = input_node(node.device, dtype, in_words(from, merged, run, item, word), node.storage);
    to = in_words(to, merged, run, item, word);
    Access::dtype(target) = dtype;
    values = make_expr(std::move(words));
}

Shape joined(const Shape& leading, const Shape& shape, int first) {
    std::array<std::uint64_t, std::size_t{2} * Shape::max_rank> extents{};
    auto* end = std::copy(leading.begin(), leading.end(), extents.data());
    end = std::copy(shape.begin() + first, shape.end(), end);
    return Shape(std::span(extents.data(), end));
}

}  // namespace clave::detail
