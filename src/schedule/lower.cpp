// Pushing reindexing down. From the roots to the leaves, each node learns which windows of it are wanted: a
// window is a layout over the node's row-major positions. A node passes a window on to its operands, or,
// where that is impossible or would repeat work, is stored whole and viewed. Then each window becomes a term.

#include "core/access.hpp"
#include "core/fail.hpp"
#include "schedule/terms.hpp"
#include "types/variables.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

namespace clave::detail {
namespace {

/// In a larger graph, equal numbers share an argument. A small one keeps its kernel whatever its numbers are.
constexpr std::size_t most_nodes_with_twins = 128;

constexpr std::uint32_t least_chain = 24;
constexpr std::uint64_t most_chain_items = 1 << 28;

/// Without its leading axes of one item, and with one item along each axis that does not move.
Layout normalized(const Layout& layout, bool keeps_repeats = false) {
    std::array<std::uint64_t, Shape::max_rank> extents{};
    Layout result{{}, {}, layout.offset};
    std::size_t rank = 0;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        const std::uint64_t extent =
            layout.strides[axis] != 0 || keeps_repeats ? layout.shape.begin()[axis] : 1;
        if (extent == 1 && rank == 0) continue;
        extents[rank] = extent;
        result.strides[rank++] = extent == 1 ? 0 : layout.strides[axis];
    }
    const bool is_same =
        std::equal(extents.data(), extents.data() + rank, layout.shape.begin(), layout.shape.end());
    result.shape = is_same ? layout.shape : Shape(std::span(extents).first(rank));
    return result;
}

Layout whole_window(const Shape& shape) { return normalized(dense_layout(shape)); }

bool same_layout(const Layout& a, const Layout& b) {
    return a.shape == b.shape && a.offset == b.offset && std::ranges::equal(a.strides, b.strides);
}

/// Whether a window is all the items in their order, in any shape.
bool is_reshape(const Layout& window, const Shape& shape) {
    return window.shape.size() == shape.size() && is_dense(window);
}

/// The same, where only axes of one item come or go.
bool is_squeeze(const Layout& window, const Shape& shape) {
    const auto moving = [](const Shape& of) {
        std::array<std::uint64_t, Shape::max_rank> extents{};
        std::remove_copy(of.begin(), of.end(), extents.begin(), 1);
        return extents;
    };
    return is_dense(window) && moving(window.shape) == moving(shape);
}

class Lowering {
public:
    Lowering(const ScheduleOptions& options, Schedule& schedule) : options_(options), schedule_(schedule) {}

    Terms run(std::span<const Root> roots) {
        find_vertices(roots);
        for (Vertex& vertex : vertices_) measure(vertex);
        std::vector<std::pair<int, BufferView>> wanted;
        wanted.reserve(roots.size());
        for (const Root& root : roots) wanted.push_back(want_root(root));
        std::for_each(vertices_.rbegin(), vertices_.rend(), [this](Vertex& vertex) { pass_down(vertex); });

        terms_.all.reserve(demands_.size() + roots.size());
        for (Vertex& vertex : vertices_) make_terms(vertex);
        for (const auto& [demand, place] : wanted) {
            if (demand >= 0) place_root(demands_[demand].term, place);
        }
        return std::move(terms_);
    }

private:
    struct Vertex {
        const Node* node;
        std::int64_t references = 0;  ///< from within the graph
        std::uint32_t views = 0;      ///< the reindexes among those
        bool is_held = false;
        bool is_kept = false;    ///< it is stored whole, for use after this schedule
        bool is_viewed = false;  ///< its windows are all views
        /// Of what is fused into it: all the work, the work that has run before, and the largest input.
        std::uint32_t work = 0;
        std::uint32_t repeated_work = 0;
        std::uint64_t input_items = 0;
        bool has_inner_loop = false;
        int whole = -1;    ///< the demand for all of it
        int windows = -1;  ///< the latest of the others
    };

    struct Demand {
        int window = -1;          ///< none for the whole
        std::int64_t offset = 0;  ///< that it was asked for, which tells most windows apart
        int next = -1;
        int domain = -1;
        bool is_view = false;
        std::array<int, most_operands> operands{};  ///< -1 for an empty one
        TermId term = 0;
    };

    Vertex& vertex_of(const NodePtr& node) { return vertices_[node->mark.index]; }
    static bool is_leaf(const Node& node) { return node.operands.empty(); }

    static bool only_rearranges(const Node& node) {
        return node.kind == NodeKind::reindex && !is_leaf(node) &&
               node.operands[0].node->shape().size() == node.shape().size();
    }

    void find_vertices(std::span<const Root> roots) {
        auto& nodes = schedule_.nodes;
        nodes.reserve(16);
        const auto reach = [&](const NodePtr& node) {
            if (std::exchange(node->mark.walk, walk_) != walk_) nodes.push_back(node);
        };
        for (const Root& root : roots) reach(root.node);
        // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const Node& node = *nodes[i];
            if (node.kind == NodeKind::deferred)
                fail("this operation cannot take an array that is split by rows");
            for (const Node::Link& link : node.operands) reach(link.node);
            // A call runs once, so its other results come along.
            if (node.kind == NodeKind::call) std::ranges::for_each(node.users.nodes(), reach);
        }
        std::ranges::sort(nodes, {}, &Node::serial);
        vertices_.reserve(nodes.size());
        demands_.reserve(nodes.size());
        for (const NodePtr& node : nodes) {
            node->mark.index = static_cast<std::uint32_t>(vertices_.size());
            vertices_.push_back({node.get(), 1});
            for (const Node::Link& link : node->operands) ++vertex_of(link.node).references;
            if (node->kind == NodeKind::reindex && !is_leaf(*node)) ++vertex_of(node->operands[0].node).views;
        }
        for (const Root& root : roots) ++vertex_of(root.node).references;
        std::for_each(nodes.rbegin(), nodes.rend(), [this](const NodePtr& node) {
            Vertex& vertex = vertex_of(node);
            vertex.is_held = vertex.is_held || node.use_count() > vertex.references;
            if (vertex.is_held && only_rearranges(*node)) vertex_of(node->operands[0].node).is_held = true;
        });
    }

    /// Takes in what is fused into a node from its operands.
    void add_operands(Vertex& vertex) {
        const Node* last = nullptr;
        for (const Node::Link& link : vertex.node->operands) {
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
    /// is element-wise work that has run before, unless it is light, or storing it would take more than its
    /// input.
    void measure(Vertex& vertex) {
        const Node& node = *vertex.node;
        const std::uint64_t size = node.shape().size();
        if (is_leaf(node)) {
            vertex.input_items = node.storage ? size : 0;
        } else if (is_map(node.kind) || node.kind == NodeKind::reindex) {
            vertex.work = work_of(node.kind, &node);
            vertex.repeated_work = node.has_run ? vertex.work : 0;
            add_operands(vertex);
            // A loop that began from a source would else make a longer kernel in each turn.
            const bool is_a_chain =
                vertex.input_items == 0 && node.depth >= least_chain && size <= most_chain_items;
            vertex.is_kept = vertex.is_held && vertex.repeated_work >= heavy_work &&
                             (size <= vertex.input_items || is_a_chain);
        } else {
            add_operands(vertex);
            vertex.has_inner_loop = node.kind == NodeKind::reduce && suits_inner_loop(vertex);
            vertex.work = most_window_work + 1;
            vertex.repeated_work = node.has_run ? heavy_work : 0;
            if (!vertex.has_inner_loop) vertex.input_items = size;
            vertex.is_kept =
                vertex.is_held && node.kind != NodeKind::call && (size <= vertex.input_items || node.has_run);
        }
        vertex.is_viewed = vertex.is_kept || node.kind == NodeKind::result || !options_.fuses;
    }

    int want_whole(Vertex& vertex) {
        if (vertex.whole < 0) {
            vertex.whole = static_cast<int>(demands_.size());
            demands_.emplace_back();
        }
        return vertex.whole;
    }

    int want(Vertex& vertex, const Layout& given) {
        const Layout window = normalized(given);
        if (same_layout(window, whole_window(vertex.node->shape()))) return want_whole(vertex);
        // Past so many, a twin that is missed costs nothing but a view.
        std::size_t seen = 0;
        for (int d = vertex.windows; d >= 0 && seen++ <= most_small_windows; d = demands_[d].next) {
            if (window.offset == demands_[d].offset && same_layout(window, windows_[demands_[d].window]))
                return d;
        }
        demands_.push_back({static_cast<int>(windows_.size()), window.offset, vertex.windows});
        windows_.push_back(window);
        return vertex.windows = static_cast<int>(demands_.size()) - 1;
    }

    /// Gives the demand, or -1 if there are no items, and the place that it must fill.
    std::pair<int, BufferView> want_root(const Root& root) {
        const Node& node = *root.node;
        if (options_.operands) return {want_whole(vertex_of(root.node)), {}};
        if (!root.target) schedule_.buffers.push_back({nullptr, node.dtype, node.shape(), {}, true});
        BufferView place{root.target ? buffer_of(schedule_, root.target, walk_)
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
        for (int d = vertex.windows; d >= 0 && count <= most_small_windows; d = demands_[d].next, ++count)
            items += static_cast<double>(windows_[demands_[d].window].shape.size());
        const double repeats = items / static_cast<double>(size) - 1;
        // A row of a matrix is next to nothing beside it. But many rows make much code, which must spare much
        // memory.
        if (count > most_windows)
            return count <= options_.costs.small_windows && repeats < negligible_repeats &&
                   is_map(vertex.node->kind) && size >= options_.costs.launch_work / memory_work(4);
        return repeats < (is_map(vertex.node->kind) ? negligible_repeats : 1e-9) ||
               repeats * vertex.work <= most_window_work / 2.0 || size > vertex.input_items;
    }

    void pass_down(Vertex& vertex) {
        const Node& node = *vertex.node;
        if (vertex.is_kept && node.shape().size() != 0 && node.kind == NodeKind::result) want_whole(vertex);
        if (vertex.windows >= 0) {
            const Demand& latest = demands_[vertex.windows];
            // A reduction can be written in any such shape, and so stays in reach of an epilogue.
            if (node.kind == NodeKind::reduce && !is_leaf(node) && vertex.whole < 0 && latest.next < 0 &&
                is_squeeze(windows_[latest.window], node.shape()))
                std::swap(vertex.whole, vertex.windows);
        }
        const bool is_free = is_leaf(node) || node.kind == NodeKind::reindex;
        const bool passes = vertex.windows >= 0 && (is_free || (!vertex.is_viewed && repeats_little(vertex)));
        for (int d = vertex.windows; d >= 0; d = demands_[d].next) {
            if (passes && pass_window(node, d)) continue;
            demands_[d].is_view = true;
            want_whole(vertex);
        }
        if (vertex.whole < 0) return;
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            const NodePtr& operand = node.operands[i].node;
            const int demand = node.kind == NodeKind::reindex ? want(vertex_of(operand), node.layout)
                               : operand->shape().size() != 0 ? want_whole(vertex_of(operand))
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

    /// False if strides cannot say what the window is of some operand.
    bool pass_window(const Node& node, int d) {
        std::optional<Layout> window = windows_[demands_[d].window];
        if (node.kind == NodeKind::constant) return true;
        if (is_leaf(node) || node.kind == NodeKind::reindex) {
            window = compose(*window, node.layout);
            if (!window) return false;
            const int operand = is_leaf(node) ? -1 : want(vertex_of(node.operands[0].node), *window);
            demands_[d].operands[0] = operand;
            windows_[demands_[d].window] = normalized(*window);
            return true;
        }
        Terms::Domain domain;
        const bool reduces = node.kind == NodeKind::reduce;
        if (reduces) window = window_of_cells(node, *window, domain);
        if (!window) return false;
        std::array<Layout, most_operands> parts;
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            const Layout spread = broadcast_layout(dense_layout(node.operands[i].node->shape()),
                                                   reduces ? node.about<Reducer>().shape : node.shape());
            const std::optional<Layout> part = compose(*window, spread);
            if (!part) return false;
            parts.at(i) = *part;
        }
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            const int operand = want(vertex_of(node.operands[i].node), parts.at(i));
            demands_[d].operands.at(i) = operand;
        }
        if (reduces) {
            demands_[d].domain = static_cast<int>(terms_.domains.size());
            terms_.domains.push_back(domain);
        }
        return true;
    }

    TermId add(const Term& term) {
        terms_.all.push_back(term);
        return static_cast<TermId>(terms_.all.size() - 1);
    }

    /// The term itself if a kernel computes it in a shape of so many items, and else a copy of it.
    TermId writable(TermId id, const Shape& shape) {
        const Term& term = terms_.all[id];
        const bool is_computed =
            is_map(term.kind) || term.kind == NodeKind::reduce || term.kind == NodeKind::result;
        if (is_computed && term.destination < 0 && term.shape().size() == shape.size()) return id;
        return add({NodeKind::cast, term.dtype, nullptr, whole_window(shape), 1, {id}});
    }

    TermId make_term(const Vertex& vertex, const Demand& demand) {
        const Node& node = *vertex.node;
        if (node.kind == NodeKind::reindex && !is_leaf(node)) return demands_[demand.operands[0]].term;
        if (node.kind == NodeKind::result && !is_leaf(node))
            return demands_[demand.operands[0]].term + 1 + node.result_index;
        const bool has_strides = node.storage || node.kind == NodeKind::position;
        Term term{node.storage ? NodeKind::input : node.kind, node.dtype, &node,
                  demand.window >= 0 ? windows_[demand.window]
                                     : (has_strides ? normalized(node.layout) : whole_window(node.shape()))};
        term.is_held = vertex.is_held;
        term.is_inner = term.kind == NodeKind::reduce && vertex.has_inner_loop;
        for (const Node::Link& link : node.operands) {
            const int operand = demand.operands.at(term.arity);
            const TermId id =
                operand >= 0 ? demands_[operand].term
                             : add({NodeKind::constant, link.node->dtype, nullptr, {link.node->shape()}});
            term.operands.at(term.arity++) = id;
        }
        if (node.storage)
            term.buffer =
                buffer_of(schedule_, node.storage, walk_, byte_range(term.layout, term.dtype.size()));
        if (term.kind == NodeKind::reduce) term.domain = demand.domain;
        if (term.kind == NodeKind::reduce && term.domain < 0) {
            term.domain = static_cast<int>(terms_.domains.size());
            terms_.domains.push_back({node.about<Reducer>().shape, node.about<Reducer>().axes});
        }
        if (term.kind == NodeKind::constant && node.shape().size() == 1 &&
            vertices_.size() > most_nodes_with_twins) {
            const auto [known, is_new] = numbers_.try_emplace(
                {node.dtype.scalar(), node.is_variable, identity_bits(node.value)}, terms_.all.size());
            if (!is_new) return known->second;
        }
        const TermId id = add(term);
        if (term.kind == NodeKind::call) {
            for (const auto& [dtype, shape] : node.about<Call>().results)
                add({NodeKind::result, dtype, nullptr,
                     shape.size() == 0 ? Layout{shape} : whole_window(shape)});
        }
        return id;
    }

    void make_terms(const Vertex& vertex) {
        const Node& node = *vertex.node;
        std::optional<TermId> base;
        if (vertex.whole >= 0) {
            const TermId whole = demands_[vertex.whole].term = make_term(vertex, demands_[vertex.whole]);
            if (!is_leaf(node) && node.kind != NodeKind::call)
                terms_.wholes.push_back({&node, whole, vertex.is_held, vertex.work >= heavy_work});
            if (vertex.is_kept || (!options_.fuses && is_map(terms_.all[whole].kind)))
                terms_.all[whole].must_store = true;
        }
        for (int d = vertex.windows; d >= 0; d = demands_[d].next) {
            Demand& demand = demands_[d];
            if (!demand.is_view) {
                demand.term = make_term(vertex, demand);
                continue;
            }
            if (!base) base = writable(demands_[vertex.whole].term, node.shape());
            demand.term = add({NodeKind::reindex, node.dtype, nullptr, windows_[demand.window], 1, {*base}});
        }
    }

    void place_root(TermId id, BufferView place) {
        if (options_.operands) return terms_.operands.push_back(id);
        Term& term = terms_.all[writable(id, place.layout.shape)];
        place.layout = normalized(place.layout, true);
        if (place.layout.shape != term.shape())
            place.layout = compose(dense_layout(term.shape()), place.layout).value();
        term.must_store = true;
        term.destination = static_cast<int>(terms_.destinations.size());
        terms_.destinations.push_back(place);
    }

    const ScheduleOptions& options_;
    Schedule& schedule_;
    const std::uint64_t walk_ = Mark::new_walk();
    std::vector<Vertex> vertices_;
    std::vector<Demand> demands_;
    std::vector<Layout> windows_;
    std::map<std::tuple<ScalarType, bool, NumberBits>, TermId> numbers_;
    Terms terms_;
};

}  // namespace

Terms lower(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule) {
    return Lowering(options, schedule).run(roots);
}

}  // namespace clave::detail
