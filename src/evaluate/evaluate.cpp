#include "evaluate/evaluate.hpp"

#include "array/storage.hpp"
#include "codegen/hoist.hpp"
#include "codegen/map_plan.hpp"
#include "codegen/map_source.hpp"
#include "codegen/tuning.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/body_launch.hpp"
#include "evaluate/describe.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clave::detail {
namespace {

/// Below this size the driver's own copy and fill are as fast as a kernel, and need no compiling.
constexpr std::uint64_t driver_copy_limit = 1 << 20;

/// Reading the very item that is about to be written is safe; any other overlap is a race.
bool races_with_output(const Plan& plan, const AnyView& target) {
    const Stream& output = plan.streams[0];
    return std::any_of(plan.streams.begin() + 1, plan.streams.end(), [&](const Stream& input) {
        if (input.node->storage.get() != Access::storage(target).get()) return false;
        const bool same_items =
            input.dtype.size() == output.dtype.size() && input.offset == output.offset &&
            std::equal(input.strides.data(), input.strides.data() + plan.rank, output.strides.data());
        return !same_items && byte_range(input.node->layout, input.dtype.size()).overlaps(byte_range(target));
    });
}

bool is_zero(const Node& node) {
    const std::uint64_t zero = 0;
    return node.kind == NodeKind::constant && std::memcmp(node.value.data(), &zero, node.dtype.size()) == 0;
}

/// Does a plain copy or zeroing through the driver, where that is the better way.
bool run_in_driver(const Plan& plan, Storage& storage, cl_mem output, std::string_view operation) {
    const Node& root = *plan.steps.back().node;
    const auto range_of = [&](const Stream& stream) {
        const std::uint64_t begin = static_cast<std::uint64_t>(stream.offset) * root.dtype.size();
        return ByteRange{begin, begin + plan.count * root.dtype.size()};
    };
    const ByteRange range = range_of(plan.streams[0]);
    if (plan.steps.size() != 1 || plan.rank != 1 || plan.streams[0].walk != Walk::unit ||
        range.size() >= driver_copy_limit) {
        return false;
    }
    if (is_zero(root)) {
        storage.context().queue().zero(output, range);
        return true;
    }
    if (root.kind != NodeKind::input || plan.streams[1].walk != Walk::unit) return false;
    cl_mem input = root.storage->buffer(operation, Use::read);
    if (input != output || range_of(plan.streams[1]) != range) {
        storage.context().queue().copy(input, range_of(plan.streams[1]), output, range.begin);
    }
    return true;
}

void run_kernel(const Plan& plan, const Device& device, cl_mem output, std::string_view operation) {
    Launch launch(kernel_for(plan, device, operation, plan.key(), "clave_elementwise",
                             [&plan] { return generate_source(plan); }));
    add_arguments(launch, plan, output, operation);
    launch.describe([&] {
        return Work{title_of(plan, operation), input_bytes(plan) + plan.count * plan.streams[0].dtype.size()};
    });
    launch.run(plan.group_count(), plan.gpu_shape ? plan.per_group : 1);
}

}  // namespace

const NodePtr& node_of(const AnyExpr& expr, std::string_view operation) {
    if (!Access::node(expr)) fail("{}: the expression is default-constructed or moved from", operation);
    return Access::node(expr);
}

AnyExpr make_expr(NodePtr node) {
    AnyExpr expr;
    Access::node(expr) = std::move(node);
    return expr;
}

NodePtr hoisted(const NodePtr& root, std::uint64_t count, std::string_view operation) {
    if (!may_hoist(*root, count)) return root;
    return hoist_repeated(root, count, [operation](const NodePtr& part) {
        return node_of(evaluate(part, operation), operation);
    });
}

void evaluate_into(const AnyView& target, const NodePtr& root, std::string_view operation) {
    Storage& storage = writable_storage_of(target, operation);
    if (target.size() == 0) return;
    const auto through_copy = [&] {
        evaluate_into(target, node_of(evaluate(root, operation), operation), operation);
    };
    if (!fits_one_kernel(*root, target.shape().rank()) && target.shape().rank() > root->shape().rank()) {
        return through_copy();
    }

    const NodePtr once = hoisted(root, target.size(), operation);
    const TuningScope scope(storage.context().tuned(elementwise_tuning::family, target.size()));
    const Plan plan = make_plan(*once, Access::layout(target), &storage, storage.context().tuning());
    for (const Step& step : plan.steps) require_fresh(*step.node, operation);
    cl_mem output = buffer_to_fill(target, operation);
    if (races_with_output(plan, target)) return through_copy();
    if (!run_in_driver(plan, storage, output, operation))
        run_kernel(plan, storage.device(), output, operation);
    mark_written(target);
}

AnyArray evaluate(const NodePtr& root, std::string_view operation) {
    if (root->is_plain_number) {
        fail("{}: the plain number {} has no device; make an array of it with full()", operation,
             root->value);
    }
    AnyArray result = AnyArray::uninitialized(root->device, root->dtype, root->shape());
    evaluate_into(result, root, operation);
    return result;
}

AnyView view_of(const AnyExpr& operand, std::string_view operation) {
    const NodePtr& node = node_of(operand, operation);
    if (node->kind != NodeKind::input) return evaluate(node, operation).view().as_const();
    require_fresh(*node, operation);
    return make_view(node->storage, node->dtype, node->layout).as_const();
}

}  // namespace clave::detail
