// Pushing reindexing down. From the roots to the leaves, each node learns which windows of it are wanted. A
// node passes a window on to its operands, or, where that is impossible or would repeat work, is stored whole
// and viewed. A lookup adds its indices to the window of its table, so it too ends at the leaves.

#include "schedule/demands.hpp"

#include "core/fail.hpp"
#include "graph/build.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Each lookup that a window passes makes its indices more work, and its terms one call deeper.
constexpr int most_nesting = 8;

constexpr std::uint32_t least_chain = 24;
constexpr std::uint64_t most_chain_items = 1 << 28;

/// Where indices only bring positions inside their axis, and a window has none that is outside, strides say
/// the same. So the middle of a `pad` is a plain read.
bool add_positions_inside(Layout& table, const IndexedAxis& axis, const Node& indices, const Window& window) {
    if (indices.operands.empty() || indices.map == nullptr || !indices.map->keeps_positions_inside() ||
        indices.operands[0].node->kind != NodeKind::position)
        return false;
    const std::optional<Window> positions = window.through(indices.operands[0].node->layout);
    if (!positions || !positions->normalized().indices.empty()) return false;
    const Layout span = span_of(positions->layout);
    if (span.offset < 0 || span.offset + static_cast<std::int64_t>(span.shape.size()) > axis.extent)
        return false;
    table.offset += positions->layout.offset * axis.stride;
    for (int i = 0; i < table.shape.rank(); ++i)
        table.strides[i] += positions->layout.strides[i] * axis.stride;
    return true;
}

class DemandFinder {
public:
    DemandFinder(const ScheduleOptions& options, Schedule& schedule)
        : options_(options), schedule_(schedule) {}

    Demands run(std::span<const Root> roots) {
        find_vertices(roots);
        for (Vertex& vertex : vertices_) measure(vertex);
        found_.roots.reserve(roots.size());
        for (const Root& root : roots) found_.roots.push_back(want_root(root));
        std::for_each(vertices_.rbegin(), vertices_.rend(), [this](Vertex& vertex) { pass_down(vertex); });
        return std::move(found_);
    }

private:
    Vertex& vertex_of(const NodePtr& node) { return vertices_[node->mark.index]; }

    static bool only_rearranges(const Node& node) {
        return node.kind == NodeKind::reindex && !is_leaf(node) &&
               node.operands[0].node->shape().size() == node.shape().size();
    }

    void find_vertices(std::span<const Root> roots) {
        auto& nodes = schedule_.nodes;
        nodes.reserve(16);
        const auto reach = [&](const NodePtr& node) {
            if (std::exchange(node->mark.walk, found_.walk) != found_.walk) nodes.push_back(node);
        };
        for (const Root& root : roots) reach(root.node);
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const Node& node = *nodes[i];
            if (node.kind == NodeKind::deferred)
                fail("this operation cannot take an array that is split by rows");
            if (node.storage) largest_input_ = std::max(largest_input_, distinct_items(node.layout));
            for (const Node::Link& link : node.operands) reach(link.node);
            // A call runs once, so its other results come along.
            if (node.kind == NodeKind::call) std::ranges::for_each(node.users.nodes(), reach);
        }
        std::ranges::sort(nodes, {}, &Node::serial);
        vertices_.reserve(nodes.size());
        demands_.reserve(nodes.size());
        for (const NodePtr& node : nodes) {
            node->mark.index = static_cast<std::uint32_t>(vertices_.size());
            vertices_.push_back({node.get(), node->kind, node->operands, 1});
            for (const Node::Link& link : node->operands) ++vertex_of(link.node).references;
            if (is_alias(vertices_.back())) ++vertex_of(node->operands[0].node).views;
        }
        choose_forms_of_concats();
        for (const Root& root : roots) ++vertex_of(root.node).references;
        std::for_each(nodes.rbegin(), nodes.rend(), [this](const NodePtr& node) {
            Vertex& vertex = vertex_of(node);
            vertex.is_held = vertex.is_held || node.use_count() > vertex.references;
            if (vertex.is_held && only_rearranges(*node)) vertex_of(node->operands[0].node).is_held = true;
        });
    }

    /// A choice costs several instructions for each part, which is worth it only to spare a pass or launches.
    void choose_forms_of_concats() {
        for (Vertex& vertex : vertices_) {
            const Node& node = *vertex.node;
            if (!has_choice(node)) continue;
            // Only a root has no reference but from the list of nodes.
            const bool is_alone = vertex.references == 1 && !options_.operands;
            const bool is_written =
                is_alone && node.shape().size() >= options_.costs.launch_work / heavy_work;
            if (!is_written) vertex.kind = NodeKind::reindex;
            vertex.operands = is_written ? vertex.operands.subspan(1) : vertex.operands.first(1);
        }
    }

    /// Takes in what is fused into a node from its operands.
    void add_operands(Vertex& vertex) {
        const Node* last = nullptr;
        for (const Node::Link& link : vertex.operands) {
            if (std::exchange(last, link.node.get()) == link.node.get()) continue;
            const Vertex& operand = vertex_of(link.node);
            // One with several views weighs its own repeats, once it knows all its windows.
            if (operand.views < 2) vertex.work = std::min(vertex.work + operand.work, most_window_work + 1);
            if (!operand.is_kept)
                vertex.repeated_work = std::min(vertex.repeated_work + operand.repeated_work, heavy_work);
            vertex.input_items = std::max(vertex.input_items, operand.input_items);
            vertex.has_inner_loop = vertex.has_inner_loop || (operand.has_inner_loop && !operand.is_kept);
        }
    }

    /// Inner loops do not nest.
    bool suits_inner_loop(const Vertex& vertex) const {
        const auto& reducer = vertex.node->about<Reducer>();
        const std::uint64_t length = reducer.shape.size() / vertex.node->shape().size();
        return options_.fuses && !vertex.has_inner_loop && !reducer.function && length > 1 &&
               length <= options_.costs.most_inner_turns &&
               repeats_inputs(reducer.shape.size(), vertex.input_items) &&
               std::ranges::any_of(reducer.axes, [&](int axis) { return reducer.shape[axis] == length; });
    }

    /// Nothing is to be computed twice by surprise. A reduction or a call that is held is therefore kept. So
    /// is element-wise work that has run before, unless it is light, or storing it would take more than an
    /// input.
    void measure(Vertex& vertex) {
        const Node& node = *vertex.node;
        const std::uint64_t size = node.shape().size();
        if (is_leaf(node)) {
            vertex.input_items = node.storage ? size : 0;
        } else if (is_itemwise(node.kind) || vertex.kind == NodeKind::reindex) {
            // Indices that are data may point anywhere, so each read may miss the cache.
            const bool misses = node.kind == NodeKind::lookup && node.about<Lookup>().is_checked;
            vertex.work = misses ? heavy_work : work_of(vertex.kind, &node);
            vertex.repeated_work = node.has_run ? vertex.work : 0;
            add_operands(vertex);
            // A loop that began from a source would else make a longer kernel in each turn.
            const bool is_a_chain =
                vertex.input_items == 0 && node.depth >= least_chain && size <= most_chain_items;
            // Such as one that is made from coordinates, and used in every step on slices of a grid.
            const bool is_a_field =
                vertex.work > std::min(memory_work(node.dtype.size()), most_window_work) &&
                size <= 2 * largest_input_;
            vertex.is_kept = vertex.is_held && vertex.repeated_work >= heavy_work &&
                             (size <= vertex.input_items || is_a_chain || is_a_field);
        } else {
            add_operands(vertex);
            vertex.has_inner_loop = node.kind == NodeKind::reduce && suits_inner_loop(vertex);
            vertex.work = most_window_work + 1;
            vertex.repeated_work = node.has_run ? heavy_work : 0;
            if (!vertex.has_inner_loop) vertex.input_items = size;
            vertex.is_kept =
                vertex.is_held && node.kind != NodeKind::call && (size <= vertex.input_items || node.has_run);
        }
        vertex.is_viewed = vertex.is_kept || node.kind == NodeKind::result ||
                           vertex.kind == NodeKind::concat || !options_.fuses;
    }

    int want_whole(Vertex& vertex) {
        if (vertex.whole < 0) {
            vertex.whole = static_cast<int>(demands_.size());
            demands_.emplace_back();
        }
        return vertex.whole;
    }

    int want(Vertex& vertex, const Window& given, bool keeps_checks = false) {
        Window window = given.normalized(keeps_checks);
        if (window.is_all_of(vertex.node->shape())) return want_whole(vertex);
        // Past so many, a twin that is missed costs nothing but a view.
        std::size_t seen = 0;
        for (int d = vertex.windows; d >= 0 && seen++ <= most_small_windows; d = demands_[d].next) {
            if (window.layout.offset == demands_[d].offset && window.is_same(windows_[demands_[d].window]))
                return d;
        }
        demands_.push_back({static_cast<int>(windows_.size()), window.layout.offset, vertex.windows});
        windows_.push_back(std::move(window));
        return vertex.windows = static_cast<int>(demands_.size()) - 1;
    }

    /// Gives the demand, or -1 if there are no items, and the place that it must fill.
    std::pair<int, BufferView> want_root(const Root& root) {
        const Node& node = *root.node;
        if (options_.operands) return {want_whole(vertex_of(root.node)), {}};
        if (!root.target) schedule_.buffers.push_back({nullptr, node.dtype, node.shape(), {}, true});
        BufferView place{root.target ? buffer_of(schedule_, root.target, found_.walk)
                                     : static_cast<int>(schedule_.buffers.size()) - 1,
                         node.dtype, root.target ? root.layout : dense_layout(node.shape())};
        schedule_.results.push_back(place);
        if (root.is_kept) schedule_.kept.push_back({&node, place, true});
        if (place.layout.shape.size() == 0) return {-1, place};

        // A reshape of the whole costs nothing, if its operand can be written through the same place.
        const NodePtr* inner = &root.node;
        while ((*inner)->kind == NodeKind::reindex && !is_leaf(**inner)) {
            const NodePtr& operand = (*inner)->operands[0].node;
            if (!is_reshape((*inner)->layout, operand->shape()) ||
                place.layout.shape.size() != node.shape().size())
                break;
            const std::optional<Layout> through = compose(dense_layout(operand->shape()), place.layout);
            if (!through) break;
            place.layout = *through;
            inner = &operand;
        }
        return {want_whole(vertex_of(*inner)), place};
    }

    /// Whether computing each window by itself is better than storing the whole.
    bool repeats_little(const Vertex& vertex) const {
        const std::uint64_t size = vertex.node->shape().size();
        std::size_t count = vertex.whole >= 0 ? 1 : 0;
        auto items = static_cast<double>(count * size);
        bool has_indices = false;
        for (int d = vertex.windows; d >= 0 && count <= most_small_windows; d = demands_[d].next, ++count) {
            items += static_cast<double>(windows_[demands_[d].window].shape().size());
            has_indices = has_indices || !windows_[demands_[d].window].indices.empty();
        }
        const bool is_cheap = is_itemwise(vertex.node->kind);
        const double repeats = items / static_cast<double>(size) - 1;
        // A 3 x 3 stencil over a `pad`, or of `roll`s, takes one more.
        const bool has_edges = has_indices || (size > vertex.input_items && vertex.input_items != 0);
        // A row of a matrix is next to nothing beside it. But many rows make much code, which must spare much
        // memory.
        if (count > most_windows + (has_edges ? 1 : 0))
            return count <= options_.costs.small_windows && repeats < negligible_repeats && is_cheap &&
                   size >= options_.costs.launch_work / memory_work(4);
        // Indices may go over a small table any number of times.
        return repeats < (is_cheap ? negligible_repeats : 1e-9) ||
               repeats * vertex.work <= most_window_work / 2.0 ||
               (size > vertex.input_items && (!has_indices || repeats <= most_windows));
    }

    void pass_down(Vertex& vertex) {
        const Node& node = *vertex.node;
        if (vertex.is_kept && node.shape().size() != 0 && node.kind == NodeKind::result) want_whole(vertex);
        if (vertex.windows >= 0) {
            const Demand& latest = demands_[vertex.windows];
            // A reduction can be written in any such shape, and so stays in reach of an epilogue.
            if (node.kind == NodeKind::reduce && !is_leaf(node) && vertex.whole < 0 && latest.next < 0 &&
                windows_[latest.window].indices.empty() &&
                is_squeeze(windows_[latest.window].layout, node.shape()))
                std::swap(vertex.whole, vertex.windows);
        }
        const bool is_free = is_leaf(node) || vertex.kind == NodeKind::reindex;
        const bool passes = vertex.windows >= 0 && (is_free || (!vertex.is_viewed && repeats_little(vertex)));
        for (int d = vertex.windows; d >= 0; d = demands_[d].next) {
            if (passes && pass_window(vertex, d)) continue;
            demands_[d].is_view = true;
            want_whole(vertex);
        }
        if (vertex.whole < 0) {
            // Only parts of it are computed now, so the whole will need what it reads.
            for (const Node::Link& link : vertex.operands) vertex_of(link.node).is_held |= vertex.is_held;
            return;
        }
        if (node.kind == NodeKind::lookup && !is_leaf(node)) {
            pass_lookup(node, vertex.whole, {whole_window(node.shape())});
            return;
        }
        for (std::size_t i = 0; i < vertex.operands.size(); ++i) {
            const NodePtr& operand = vertex.operands[i].node;
            const int demand = vertex.kind == NodeKind::reindex ? want(vertex_of(operand), {node.layout})
                               : operand->shape().size() != 0   ? want_whole(vertex_of(operand))
                                                                : -1;
            demands_[vertex.whole].operands.at(i) = demand;
            // A call takes any strides, which are cheaper than a transposed copy.
            if (node.kind == NodeKind::call && !node.about<Call>().fuses && only_rearranges(*operand))
                vertex_of(operand->operands[0].node).is_viewed = true;
        }
    }

    /// A window of a reduction's results, with the reduced axes after its own.
    std::optional<Layout> window_of_cells(const Node& node, const Layout& window,
                                          Terms::Domain& domain) const {
        const auto& reducer = node.about<Reducer>();
        const Layout cells = dense_layout(reducer.shape);
        Layout kept{node.shape()};
        for (int axis = 0, rank = 0; axis < reducer.shape.rank(); ++axis) {
            if (!reducer.axes.contains(axis)) kept.strides[rank++] = cells.strides[axis];
        }
        std::optional<Layout> result = compose(window, kept);
        if (!result || window.shape.rank() + reducer.axes.size > Shape::max_rank) return std::nullopt;
        std::vector<std::uint64_t> extents(window.shape.begin(), window.shape.end());
        for (const int axis : reducer.axes) {
            result->strides[extents.size()] = cells.strides[axis];
            domain.reduced.push_back(static_cast<int>(extents.size()));
            extents.push_back(reducer.shape[axis]);
        }
        domain.shape = result->shape = Shape(extents);
        return result;
    }

    /// The window of an operand that broadcasts to a shape.
    static std::optional<Window> window_of_operand(const Window& window, const Node::Link& operand,
                                                   const Shape& shape) {
        return window.through(broadcast_layout(dense_layout(operand.node->shape()), shape));
    }

    /// The indices get the window, and the table gets it with those added.
    bool pass_lookup(const Node& node, int d, const Window& window) {
        const auto& lookup = node.about<Lookup>();
        std::vector<Window> parts;
        for (const Node::Link& operand : node.operands) {
            std::optional<Window> part = parts.empty() ? window.through(node.layout)
                                                       : window_of_operand(window, operand, node.shape());
            if (!part) return false;
            parts.push_back(std::move(*part));
        }
        Window table = parts[0].normalized();
        if (table.indices.size() + lookup.axes.size > IndexedAxes::most || window.nesting == most_nesting ||
            !window.keeps_checks_in(parts))
            return false;
        table.nesting = window.nesting + 1;
        table.layout = parts[0].layout;
        for (std::size_t i = 1; i < parts.size(); ++i) {
            if (add_positions_inside(table.layout, lookup.axes.span()[i - 1], *node.operands[i].node,
                                     parts[i]))
                continue;
            // These indices are now all that computes the checked ones that move them.
            const Window own = parts[i].normalized();
            const bool is_checked =
                lookup.is_checked || std::ranges::any_of(own.indices, &Window::Index::is_checked);
            table.indices.push_back({lookup.axes.span()[i - 1],
                                     want(vertex_of(node.operands[i].node), parts[i]), d, own.shape(),
                                     is_checked});
        }
        const int items = want(vertex_of(node.operands[0].node), table, true);
        demands_[d].operands[0] = items;
        return true;
    }

    /// False if strides cannot say what the window is of some operand.
    bool pass_window(const Vertex& vertex, int d) {
        const Node& node = *vertex.node;
        Window window = windows_[demands_[d].window];
        if (node.kind == NodeKind::constant) return window.keeps_checks_in({});
        if (is_leaf(node) || vertex.kind == NodeKind::reindex) {
            const std::optional<Window> moved = window.through(node.layout);
            if (!moved || !(is_leaf(node) || window.keeps_checks_in({&*moved, 1}))) return false;
            const int operand = is_leaf(node) ? -1 : want(vertex_of(node.operands[0].node), *moved);
            demands_[d].operands[0] = operand;
            windows_[demands_[d].window] = moved->normalized(true);
            return true;
        }
        if (node.kind == NodeKind::lookup) return pass_lookup(node, d, window);
        const bool reduces = node.kind == NodeKind::reduce;
        if (!window.indices.empty() && (reduces || (node.map != nullptr && node.map->needs_even_lanes())))
            return false;
        Terms::Domain domain;
        if (reduces) {
            const std::optional<Layout> cells = window_of_cells(node, window.layout, domain);
            if (!cells) return false;
            window.layout = *cells;
        }
        RecycledVector<Window> parts;
        parts.reserve(node.operands.size());
        for (const Node::Link& operand : node.operands) {
            std::optional<Window> part =
                window_of_operand(window, operand, reduces ? node.about<Reducer>().shape : node.shape());
            if (!part) return false;
            parts.push_back(std::move(*part));
        }
        if (!window.keeps_checks_in(parts)) return false;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const int operand = want(vertex_of(node.operands[i].node), parts[i]);
            demands_[d].operands.at(i) = operand;
        }
        if (reduces) {
            demands_[d].domain = static_cast<int>(found_.domains.size());
            found_.domains.push_back(domain);
        }
        return true;
    }

    const ScheduleOptions& options_;
    Schedule& schedule_;
    Demands found_;
    std::uint64_t largest_input_ = 0;  ///< in items
    std::vector<Vertex>& vertices_ = found_.vertices;
    std::vector<Demand>& demands_ = found_.all;
    std::vector<Window>& windows_ = found_.windows;
};

}  // namespace

Demands find_demands(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule) {
    return DemandFinder(options, schedule).run(roots);
}

}  // namespace clave::detail
