#include "fusion/evaluate.hpp"

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "expr/codegen.hpp"
#include "expr/plan.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clave::detail {
namespace {

/// Below this size the driver's own copy and fill are as fast as a kernel, and need no compiling.
constexpr std::uint64_t driver_copy_limit = 1 << 20;

void require_fresh(const Node& node, std::string_view operation) {
    if (node.kind == NodeKind::input && *node.stale) {
        fail(
            "{}: an input of the expression ({} of shape {}) was written after the expression was built; "
            "assign the expression to an array before that write, or build it again",
            operation, node.dtype, node.shape());
    }
}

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

void run_kernel(const Plan& plan, Context& context, cl_mem output, std::string_view operation) {
    for (const Step& step : plan.steps) {
        if (step.node->dtype.is_number()) context.require_support(operation, step.node->dtype);
    }
    Launch launch(context.builtin(plan.key(), "elementwise", [&plan] { return generate_source(plan); }));
    launch.arg(plan.count);
    for (const std::uint64_t extent : std::span(plan.extents.data() + 1, plan.extents.data() + plan.rank)) {
        launch.arg(extent);
    }
    for (const Stream& stream : plan.streams) {
        if (stream.in_memory()) {
            launch.arg(stream.node == nullptr ? output : stream.node->storage->buffer(operation, Use::read));
        }
        launch.arg(stream.offset);
        const std::int64_t* strides = stream.strides.data();
        for (const std::int64_t stride : std::span(strides, strides + plan.stride_count(stream))) {
            launch.arg(stride);
        }
    }
    for (const Step& step : plan.steps) {
        const Node& node = *step.node;
        if (node.kind == NodeKind::constant) launch.bytes(node.value.data(), node.dtype.size());
    }
    const std::uint64_t lanes = plan.gpu_shape ? static_cast<std::uint64_t>(plan.lanes) : 1;
    launch.run(divide_up(plan.count, plan.per_group * lanes), plan.gpu_shape ? plan.per_group : 1);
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

void evaluate_into(const AnyView& target, const NodePtr& root, std::string_view operation) {
    Storage& storage = writable_storage_of(target, operation);
    if (target.size() == 0) return;
    const auto through_copy = [&] {
        evaluate_into(target, node_of(evaluate(root, operation), operation), operation);
    };
    if (!fits_one_kernel(*root, target.shape().rank()) && target.shape().rank() > root->shape().rank()) {
        return through_copy();
    }

    const Plan plan = make_plan(*root, Access::layout(target), &storage, storage.context().tuning());
    for (const Step& step : plan.steps) require_fresh(*step.node, operation);
    cl_mem output = storage.buffer(operation, Use::write);
    if (races_with_output(plan, target)) return through_copy();
    if (!run_in_driver(plan, storage, output, operation))
        run_kernel(plan, storage.context(), output, operation);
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
