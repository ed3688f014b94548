#include "codegen/hoist.hpp"

#include <map>

namespace clave::detail {

NodePtr hoist_repeated(const NodePtr& root, std::uint64_t count,
                       const std::function<NodePtr(const NodePtr&)>& evaluate) {
    // A part that is kept takes memory, which this holds under 2% of the result's.
    constexpr std::uint64_t least_repeats = 64;
    std::map<const Node*, NodePtr> done;
    const std::function<NodePtr(const NodePtr&)> visit = [&](const NodePtr& node) {
        if (!node || !node->costly) return node;
        NodePtr& result = done[node.get()];
        if (result) return result;
        if (node->shape().size() <= count / least_repeats) return result = evaluate(node);
        Node copy = *node;
        copy.costly = copy.function || (copy.operation != nullptr && copy.operation->is_costly());
        for (NodePtr& operand : copy.operands) {
            operand = visit(operand);
            copy.costly = copy.costly || (operand && operand->costly);
        }
        return result = copy.operands == node->operands ? node : std::make_shared<Node>(copy);
    };
    return visit(root);
}

}  // namespace clave::detail
