#include "evaluate/evaluate.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/dependents.hpp"
#include "evaluate/run.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// `roots` has room for the nodes.
void write_roots(std::span<const AnyView> targets, std::span<NodePtr> nodes, std::span<Root> roots,
                 std::string_view operation, bool drops_rest) {
    // A storage that others still read is not written. It takes over a new buffer, once that is full.
    std::vector<std::pair<std::size_t, std::shared_ptr<Storage>>> stand_ins;
    for (std::size_t i = 0; i < targets.size(); ++i) {
        const AnyView& target = targets[i];
        Storage& storage = writable_storage_of(target, operation);
        roots[i].target = storage.shared_from_this();
        roots[i].layout = Access::layout(target);
        if (target.size() == 0) continue;
        storage.require_unmapped(operation);
        const bool is_whole = drops_rest || (target.is_contiguous() && !storage.is_larger_than(target));
        if (prepare_write(storage, is_whole ? every_byte : byte_range(target), nodes, is_whole, operation))
            continue;
        stand_ins.emplace_back(i, Storage::create(storage.device(), storage.capacity()));
        roots[i].target = stand_ins.back().second->shared_from_this();
    }
    for (std::size_t i = 0; i < roots.size(); ++i) roots[i].node = std::move(nodes[i]);

    Run run(Access::storage(targets[0])->device(), roots, operation);
    for (const auto& [i, stand_in] : stand_ins) run.bequeath(i, *Access::storage(targets[i]));
    run.launch();
    run.finish(true);
    std::ranges::for_each(targets, finish_fill);
}

}  // namespace

void require_device(const Node& node, std::string_view operation) {
    if (node.is_plain_number)
        fail("{}: the plain number {} has no device; make an array of it with full()", operation, node.value);
}

AnyArray evaluate(NodePtr root, std::string_view operation) {
    require_device(*root, operation);
    AnyArray result;
    {
        const Root roots[] = {{std::move(root)}};
        Run run(roots[0].node->device, roots, operation);
        run.launch();
        run.finish(true);
        result = run.take_result(0);
    }
    release_orphans();
    return result;
}

void evaluate_into(const AnyView& target, NodePtr root, std::string_view operation, bool drops_rest) {
    {
        std::array<Root, 1> roots;
        write_roots({&target, 1}, {&root, 1}, roots, operation, drops_rest);
    }
    release_orphans();
}

void evaluate_into(std::span<const AnyView> targets, std::vector<AnyExpr> results,
                   std::string_view operation) {
    std::vector<NodePtr> nodes;
    nodes.reserve(results.size());
    for (AnyExpr& result : results) nodes.push_back(std::move(Access::node(result)));
    std::vector<Root> roots(nodes.size());
    write_roots(targets, nodes, roots, operation, false);
}

void store_nodes(std::vector<NodePtr> nodes, std::string_view operation) {
    while (!nodes.empty()) {
        const Device device = nodes[0]->device;
        std::vector<Root> roots;
        for (NodePtr& node : nodes) {
            if (node->device == device) roots.push_back({.node = std::move(node), .is_kept = true});
        }
        std::erase(nodes, nullptr);
        Run run(device, roots, operation);
        run.launch();
        run.finish(false);
    }
    release_orphans();
}

bool try_to_store(std::vector<NodePtr> nodes, std::string_view operation) {
    if (Preparer::current != nullptr) return false;  // ranks must all compute the same nodes
    try {
        store_nodes(std::move(nodes), operation);
        return true;
    } catch (const UsageError&) {   // NOLINT(bugprone-empty-catch)
    } catch (const BuildError&) {   // NOLINT(bugprone-empty-catch)
    } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch)
    }
    return false;
}

AnyView view_of(const AnyExpr& operand, std::string_view operation) {
    const NodePtr& node = node_of(operand, operation);
    auto lock = lock_graph();
    if (const auto home = std::static_pointer_cast<Storage>(node->home.lock())) {
        lock.unlock();
        home->store_pending(operation);
        return make_view(home, node->dtype, dense_layout(node->shape())).as_const();
    }
    if (node->storage)
        return make_view(std::static_pointer_cast<Storage>(node->storage), node->dtype, node->layout)
            .as_const();
    lock.unlock();
    return evaluate(node, operation).view().as_const();
}

FusedOperands fuse(const OperandKernel& kernel, const Device& device, std::span<const AnyExpr> operands) {
    std::vector<Root> roots;
    roots.reserve(operands.size());
    for (const AnyExpr& operand : operands) roots.push_back({node_of(operand, kernel.name)});
    const auto run = std::make_shared<Run>(device, roots, kernel.name, kernel);
    run->launch();
    run->finish(false);
    return {run->take_operands(), run};
}

}  // namespace clave::detail
