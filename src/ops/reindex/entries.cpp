// The reindexing operations in every language.

#include "ops/reindex/positions.hpp"
#include "registry/entry.hpp"
#include "registry/reindex.hpp"

namespace clave::detail {
namespace {

std::vector<std::int64_t> integers_of(const Arguments& given, std::string_view parameter) {
    return to_integers({&given[parameter], 1}, fmt::format("{}: {}", given.name(), parameter));
}

Value flipped_value(const Arguments& given) {
    return reindexed_value(given, given["a"],
                           [&](const Layout& layout) { return flipped(layout, given.axes("axis")); });
}

Value broadcast_value(const Arguments& given) {
    const Value result = reindexed_value(given, given["a"], [&](const Layout& layout) {
        return broadcast_checked(layout, given.shape("shape"));
    });
    const auto* view = result.get_if<AnyView>();
    return view != nullptr ? view->as_const() : result;
}

AnyExpr rolled(const Arguments& given) {
    const AnyExpr a = given.array("a");
    const std::vector<std::int64_t> shifts = integers_of(given, "shift");
    if (const std::optional<Axes> axes = given.axes("axis")) return roll(a, shifts, *axes);
    return roll(a.reshape(a.shape().size()), shifts, Axis{0}).reshape(a.shape());
}

/// How many of `pad`'s widths or values lie between those for one axis and the next, and for before and
/// after. They broadcast to a pair for each axis, or come as one list of those, since C has no other.
std::array<std::int64_t, 2> strides_of_pairs(const Arguments& given, std::string_view parameter, int rank) {
    const Shape shape = shape_of(given[parameter]);
    const Shape pairs(rank, 2);
    if (shape == Shape(pairs.size())) return {2, 1};
    if (broadcast_shapes(shape, pairs) != pairs && shape.size() != 1 && shape != Shape(2)) {
        fail("pad: {} is one number, a pair, or a pair for each of the {} axes, not of shape {}", parameter,
             rank, shape);
    }
    const Layout spread =
        broadcast_layout(dense_layout(shape), shape.rank() > 2 ? shape : Shape(std::max(rank, 1), 2));
    return {spread.strides[0], spread.strides[1]};
}

PadWidths widths_of(const Arguments& given, int rank) {
    const auto [for_axis, for_end] = strides_of_pairs(given, "width", rank);
    const auto* list = given["width"].get_if<List>();
    if (list == nullptr) return given.integer("width");
    const auto width = [list](std::int64_t place) {
        return to_integer(list->items.at(place), "pad: a width");
    };
    PadWidths widths = 0;
    widths.pairs.resize(rank);
    for (int axis = 0; axis < rank; ++axis)
        widths.pairs[axis] = {width(axis * for_axis), width(axis * for_axis + for_end)};
    return widths;
}

AnyExpr padded_value(const Arguments& given) {
    const AnyExpr a = given.array("a");
    const int rank = a.shape().rank();
    const PadWidths widths = widths_of(given, rank);
    const auto mode =
        static_cast<PadMode>(given.choice("mode", {"constant", "edge", "reflect", "symmetric", "wrap"}));
    if (!given.has("value")) return pad(a, widths, mode);
    if (mode != PadMode::constant) fail("pad: only the mode 'constant' takes a value");
    const auto [for_axis, for_end] = strides_of_pairs(given, "value", rank);
    const AnyExpr all = given.stored_as("value", a.dtype());
    if (all.shape().rank() == 0) return pad(a, widths, all);
    std::vector<AnyExpr> values;
    for (int i = 0; i < 2 * rank; ++i)
        values.push_back(make_expr(
            reindex_node(node_of(all, "pad"), {{}, {}, i / 2 * for_axis + i % 2 * for_end}, "pad")));
    return pad_with(a, widths, values);
}

/// Those of `concat` or `stack`: one by one, or in a list. The axis may follow them.
struct Joined {
    explicit Joined(const Arguments& given) : axis(given.axis("axis")) {
        std::span<const Value> items = given.rest();
        std::vector<Value> listed;
        const bool is_list = !items.empty() && (items[0].is<List>() || items[0].is<Values>());
        if (items.size() >= 2 && items.back().is<Number>() && (is_list || shape_of(items[0]).rank() != 0)) {
            if (given.was_given("axis")) fail("{}: 'axis' is given twice", given.name());
            axis = *Axes(to_integer(items.back(), fmt::format("{}: the axis", given.name()))).begin();
            items = items.first(items.size() - 1);
        }
        if (is_list && items.size() == 1) items = listed = items_of(items[0]);
        for (const Value& item : items) parts.push_back(given.array_of(item));
    }

    std::vector<AnyExpr> parts;
    Axis axis;
};

AnyExpr concatenated(const Arguments& given) {
    Joined joined(given);
    if (given.was_none("axis")) {
        for (AnyExpr& part : joined.parts) part = part.reshape(part.shape().size());
    }
    return concat(joined.parts, joined.axis, given.options().promotion);
}

AnyExpr stacked(const Arguments& given) {
    const Joined joined(given);
    return stack(joined.parts, joined.axis, given.options().promotion);
}

AnyExpr repeated_value(const Arguments& given) {
    const AnyExpr counts = given["repeats"].is<List>() ? given.indices("repeats") : given.operand("repeats");
    return repeat(given.array("a"), counts, given.optional_axis("axis"));
}

const Entry reindexing_entries[] = {
    {{"flip", "a|m, axis=None", "In reverse order along these axes, or along all.", Operation::Kind::reindex},
     flipped_value},
    {{"broadcast_to", "a|array, shape", "The items repeated to fill a shape. It is read-only.",
      Operation::Kind::reindex},
     broadcast_value},
    {{"roll", "a, shift, axis=None, *, out=None",
      "The items moved forward along these axes, or by row-major position; those that leave come in at the "
      "front."},
     rolled},
    {{"pad", "a|array, width|pad_width, mode='constant', *, value|constant_values=None, out=None",
      "With items added before and after along each axis: a 'constant', by default 0, or by the mode 'edge', "
      "'reflect', 'symmetric' or 'wrap'."},
     padded_value},
    {{"concat", "*arrays, axis=0, out=None",
      "Arrays, one by one or in a list, joined along an axis that they have. With `axis=None` they are "
      "flattened."},
     concatenated},
    {{"stack", "*arrays, axis=0, out=None",
      "Arrays of one shape, one by one or in a list, joined along a new axis."},
     stacked},
    {{"tile", "a, reps, *, out=None", "The whole so many times along each axis."},
     [](const Arguments& given) { return tile(given.array("a"), given.shape("reps")); }},
    {{"repeat", "a, repeats, axis=None, *, out=None",
      "Each item so many times along an axis, or in a vector. With a count for each item it waits."},
     repeated_value},
    {{"tril", "a|m, k=0, *, out=None", "Each matrix with zeros above its diagonal `k`."},
     [](const Arguments& given) { return tril(given.array("a"), given.integer("k")); }},
    {{"triu", "a|m, k=0, *, out=None", "Each matrix with zeros below its diagonal `k`."},
     [](const Arguments& given) { return triu(given.array("a"), given.integer("k")); }},
};

}  // namespace
}  // namespace clave::detail
