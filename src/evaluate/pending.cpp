// Arrays whose items are computed when they are needed, and running several values together.

#include <clave/compute.hpp>

#include "core/access.hpp"
#include "evaluate/companions.hpp"
#include "evaluate/evaluate.hpp"
#include "evaluate/run.hpp"

namespace clave {
namespace detail {
namespace {

AnyArray pending_array(const AnyExpr& value, std::string_view operation) {
    NodePtr node = with_strength(node_of(value, operation), Strength::strong);
    require_device(*node, operation);
    const auto lock = lock_graph();
    if (!node->home.expired()) node = alias_node(node, Strength::strong);
    AnyArray array(node->dtype);
    Access::whole(array) = make_view(Storage::create(node), node->dtype, dense_layout(node->shape()));
    return array;
}

/// A total or a small part of a large value that ends a long chain, such as a loop records in each turn. Run
/// together at the end, those would need every turn's value at once.
bool is_a_probe(const Node& node) {
    constexpr std::uint32_t least_depth = 32;
    constexpr std::uint64_t least_items = 1 << 14;
    if (node.depth < least_depth || node.has_deferred) return false;
    const auto lock = lock_graph();
    if (node.operands.empty()) return false;
    const std::uint64_t items = node.shape().size();
    const std::uint64_t read = node.operands[0].node->shape().size();
    return read >= least_items && ((node.kind == NodeKind::reduce && items == 1) ||
                                   (node.kind == NodeKind::reindex && items <= read / 64));
}

}  // namespace

void narrow(AnyView& view) {
    note_view(view);
    // Other strides would show, in what can be reshaped without a copy.
    if (!view.is_pending() || !view.is_contiguous() || Access::storage(view).use_count() != 1 ||
        !Access::storage(view)->is_larger_than(view))
        return;
    const AnyView own = pending_array(view, "narrow");
    view = view.is_writable() ? own : own.as_const();
}

bool stand_for_array(AnyExpr& value) {
    NodePtr& node = Access::node(value);
    if (!value.can_wait() || node->is_plain_number || Recording::open() != nullptr) return false;
    if (node->strength != Strength::strong) node = alias_node(node, Strength::strong);
    return true;
}

AnyView array_for(const AnyExpr& value) {
    const auto lock = lock_graph();
    NodePtr node = node_of(value, "pending");
    if (!node->home.expired()) node = alias_node(node, Strength::strong);
    return make_view(Storage::create_late(node), node->dtype, dense_layout(node->shape()));
}

}  // namespace detail

bool AnyExpr::can_wait() const {
    // Each pending operation takes about a kilobyte of the host's memory.
    constexpr std::uint32_t deepest = 1 << 18;
    const detail::Node& node = *detail::node_of(*this, "can_wait");
    return !node.reads_shared && node.depth < deepest && !detail::is_a_probe(node);
}

AnyArray AnyArray::pending(AnyExpr value) {
    return value.can_wait() ? detail::pending_array(value, "pending") : AnyArray(std::move(value));
}

void AnyArray::store() const {
    if (whole_.storage_) detail::storage_of(whole_, "assignment");
}

void compute_pending(std::span<const AnyView> views) {
    for (const AnyView& view : views) detail::note_view(view);
    std::vector<detail::NodePtr> nodes;
    {
        const auto lock = detail::lock_graph();
        const std::uint64_t walk = detail::Mark::new_walk();
        for (const AnyView& view : views) {
            if (!view.is_pending()) continue;
            detail::Storage& storage = *detail::Access::storage(view);
            if (std::exchange(storage.mark.walk, walk) != walk) nodes.push_back(storage.pending);
        }
    }
    detail::store_with_companions(std::move(nodes), "compute");
}

std::vector<AnyArray> compute(std::vector<AnyExpr> values) {
    std::vector<AnyArray> arrays;
    arrays.reserve(values.size());
    for (const AnyExpr& value : values) arrays.push_back(detail::pending_array(value, "compute"));
    values.clear();
    compute_pending(std::vector<AnyView>(arrays.begin(), arrays.end()));
    return arrays;
}

std::string explain(std::vector<AnyExpr> values) {
    if (values.empty()) return {};
    std::vector<detail::Root> roots;
    for (const AnyExpr& value : values) {
        roots.push_back({detail::node_of(value, "explain")});
        require_device(*roots.back().node, "explain");
        detail::require_same_device("explain", values[0].device(), value.device());
    }
    values.clear();
    const detail::ScheduleOptions options = detail::schedule_options(roots[0].node->device);
    const auto lock = detail::lock_graph();
    return describe(make_schedule(roots, options));
}

}  // namespace clave
