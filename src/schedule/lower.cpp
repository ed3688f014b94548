// The second half of lowering: each demand becomes a term.

#include "schedule/demands.hpp"
#include "types/variables.hpp"

#include <map>
#include <tuple>

namespace clave::detail {
namespace {

/// In a larger graph, equal numbers share an argument. A small one keeps its kernel whatever its numbers are.
constexpr std::size_t most_nodes_with_twins = 128;

class Lowering {
public:
    Lowering(Demands found, const ScheduleOptions& options, Schedule& schedule)
        : options_(options), schedule_(schedule), found_(std::move(found)) {}

    Terms run() {
        terms_.domains = std::move(found_.domains);
        terms_.all.reserve(demands_.size() + found_.roots.size());
        for (Vertex& vertex : vertices_) make_terms(vertex);
        for (const auto& [demand, place] : found_.roots) {
            if (demand >= 0) place_root(demands_[demand].term, place);
        }
        place_parts(terms_, schedule_);
        return std::move(terms_);
    }

private:
    /// A window with indices, whose term must come after theirs.
    struct Postponed {
        Vertex* vertex;
        int demand;
    };

    Vertex& vertex_of(const NodePtr& node) { return vertices_[node->mark.index]; }

    TermId add(const Term& term) {
        terms_.all.push_back(term);
        return static_cast<TermId>(terms_.all.size() - 1);
    }

    /// The term itself if a kernel computes it in a shape of so many items, and else a copy of it.
    TermId writable(TermId id, const Shape& shape) {
        const Term& term = terms_.all[id];
        const bool is_computed = is_itemwise(term.kind) || term.kind == NodeKind::reduce ||
                                 term.kind == NodeKind::result || term.kind == NodeKind::concat;
        const bool is_ready = is_computed && term.destination < 0 && term.shape().size() == shape.size();
        return is_ready ? id : copy_of(id, shape);
    }

    TermId copy_of(TermId id, const Shape& shape) {
        return add({NodeKind::cast, terms_.all[id].dtype, nullptr, whole_window(shape), 1, {id}});
    }

    /// A term that nothing else uses, so that it can be written among the other parts of a `concat`.
    TermId part_of(const NodePtr& node, TermId id) {
        const Vertex& vertex = vertex_of(node);
        const bool is_nested = vertex.kind == NodeKind::concat && !is_leaf(*node) && !vertex.is_held &&
                               vertex.references == 2;  // the list of nodes has one
        return is_nested ? id : copy_of(id, node->shape());
    }

    /// Adds a term that is read with strides, and its lookup if the window has indices.
    TermId add_read(Term term, const Window& window) {
        term.indexed = window.indexed_axes();
        if (term.kind == NodeKind::input) {
            term.buffer = buffer_of(schedule_, term.node->storage, found_.walk,
                                    byte_range(span_of(term.layout, term.indexed), term.dtype.size()));
        }
        const TermId table = add(term);
        if (window.indices.empty()) return table;
        Term lookup{NodeKind::lookup, term.dtype, nullptr, {window.shape()}, 1, {table}};
        for (const Window::Index& index : window.indices)
            lookup.operands.at(lookup.arity++) = demands_[index.items].term;
        return add(lookup);
    }

    TermId make_term(const Vertex& vertex, int d) {
        const Node& node = *vertex.node;
        const Demand& demand = demands_[d];
        if (demand.is_view) {
            const Window& window = windows_[demand.window];
            return add_read({NodeKind::reindex, node.dtype, nullptr, window.layout, 1, {vertex.base.value()}},
                            window);
        }
        if (const auto waiting = postponed_.extract(d)) {
            for (const auto& [below, own] : waiting.mapped()) demands_[own].term = make_term(*below, own);
        }
        if (is_alias(vertex)) return demands_[demand.operands[0]].term;
        if (node.kind == NodeKind::result && !is_leaf(node))
            return demands_[demand.operands[0]].term + 1 + node.result_index;
        if (node.storage || node.kind == NodeKind::position) {
            const Window window =
                demand.window >= 0 ? windows_[demand.window] : Window{normalized(node.layout)};
            return add_read({node.storage ? NodeKind::input : node.kind, node.dtype, &node, window.layout},
                            window);
        }
        Term term{
            node.kind, node.dtype, &node,
            demand.window >= 0 ? dense_layout(windows_[demand.window].shape()) : whole_window(node.shape())};
        term.is_held = vertex.is_held;
        term.is_inner = term.kind == NodeKind::reduce && vertex.has_inner_loop;
        for (const Node::Link& link : vertex.operands) {
            const int operand = demand.operands.at(term.arity);
            const TermId id =
                operand >= 0 ? demands_[operand].term
                             : add({NodeKind::constant, link.node->dtype, nullptr, {link.node->shape()}});
            term.operands.at(term.arity++) = node.kind == NodeKind::concat ? part_of(link.node, id) : id;
        }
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

    void make_terms(Vertex& vertex) {
        const Node& node = *vertex.node;
        if (vertex.whole >= 0) {
            const TermId whole = demands_[vertex.whole].term = make_term(vertex, vertex.whole);
            if (!is_leaf(node) && node.kind != NodeKind::call)
                terms_.wholes.push_back({&node, whole, vertex.is_held, vertex.work >= heavy_work});
            if (vertex.is_kept || (!options_.fuses && is_itemwise(terms_.all[whole].kind)))
                terms_.all[whole].must_store = true;
        }
        for (int d = vertex.windows; d >= 0; d = demands_[d].next) {
            if (demands_[d].is_view && !vertex.base)
                vertex.base = writable(demands_[vertex.whole].term, node.shape());
            if (const auto& indices = windows_[demands_[d].window].indices; !indices.empty()) {
                postponed_[indices.back().lookup].push_back({&vertex, d});
            } else {
                demands_[d].term = make_term(vertex, d);
            }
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
    Demands found_;
    std::vector<Vertex>& vertices_ = found_.vertices;
    std::vector<Demand>& demands_ = found_.all;
    std::vector<Window>& windows_ = found_.windows;
    std::map<int, std::vector<Postponed>> postponed_;  ///< until the demand for their innermost lookup
    std::map<std::tuple<ScalarType, bool, NumberBits>, TermId> numbers_;
    Terms terms_;
};

}  // namespace

Terms lower(std::span<const Root> roots, const ScheduleOptions& options, Schedule& schedule) {
    return Lowering(find_demands(roots, options, schedule), options, schedule).run();
}

}  // namespace clave::detail
