#include <clave/print.hpp>

#include "core/layout.hpp"
#include "graph/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ostream>

namespace clave {
namespace {

constexpr std::uint64_t most_printed_items = 1000;
constexpr std::uint64_t edge_items = 3;

/// A vector as its lanes, and a struct as its bytes.
std::string item_text(DType dtype, const std::byte* item) {
    if (dtype.is_number()) return Number(dtype, item).to_string();
    if (dtype.lanes() == 1)
        return fmt::format("<{:02x}>",
                           fmt::join(reinterpret_cast<const unsigned char*>(item),
                                     reinterpret_cast<const unsigned char*>(item) + dtype.size(), ""));
    const DType lane = dtype.scalar();
    std::vector<std::string> lanes;
    lanes.reserve(dtype.lanes());
    for (int i = 0; i < dtype.lanes(); ++i) lanes.push_back(item_text(lane, item + i * lane.size()));
    return fmt::format("({})", fmt::join(lanes, ", "));
}

}  // namespace

std::ostream& detail::print_items(std::ostream& stream, const AnyExpr& value) {
    const NodePtr& node = node_of(value, "printing");
    if (node->is_plain_number) return stream << node->value.to_string();
    const Shape& shape = node->shape();
    const int rank = shape.rank();
    if (shape.size() == 0) return stream << "[]";
    const auto is_cut = [&](int axis) {
        return shape.size() > most_printed_items && shape[axis] > 2 * edge_items;
    };

    // Each corner of what is shown is one strided box.
    const std::size_t item_size = node->dtype.size();
    Shape box = shape;
    for (int axis = 0; axis < rank; ++axis) box = is_cut(axis) ? with_extent(box, axis, edge_items) : box;
    const Layout dense = dense_layout(shape);
    const Layout within = dense_layout(box);
    std::map<std::int64_t, std::vector<std::byte>> corners;
    std::vector<std::string> items;
    std::vector<std::string> gaps{""};  // before each item, and after the last
    const auto walk = [&](int axis, std::int64_t corner, std::int64_t place, const auto& again) -> void {
        if (axis == rank) {
            std::vector<std::byte>& bytes = corners[corner];
            if (bytes.empty()) {
                Layout rule = dense;
                rule.shape = box;
                rule.offset = corner;
                bytes.resize(box.size() * item_size);
                make_expr(reindex_node(node, rule, "printing")).copy_to(bytes);
            }
            items.push_back(item_text(node->dtype, &bytes[place * item_size]));
            gaps.emplace_back();
            return;
        }
        const std::string between =
            axis == rank - 1 ? " " : std::string(rank - 1 - axis, '\n') + std::string(axis + 1, ' ');
        const auto extent = static_cast<std::int64_t>(box[axis]);
        gaps.back() += '[';
        for (std::int64_t i = 0; i < (is_cut(axis) ? 2 * extent : extent); ++i) {
            if (i != 0) gaps.back() += between;
            if (i == extent) gaps.back() += "..." + between;
            const std::int64_t skipped = i < extent ? 0 : static_cast<std::int64_t>(shape[axis]) - extent;
            again(axis + 1, corner + skipped * dense.strides[axis], place + i % extent * within.strides[axis],
                  again);
        }
        gaps.back() += ']';
    };
    walk(0, 0, 0, walk);
    const std::size_t width = std::ranges::max(items, {}, &std::string::size).size();
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) text += fmt::format("{}{:>{}}", gaps[i], items[i], width);
    return stream << text + gaps.back();
}

}  // namespace clave
