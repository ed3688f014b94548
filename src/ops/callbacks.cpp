#include "ops/callbacks.hpp"

#include "core/embedded.hpp"
#include "evaluate/body_launch.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/operands.hpp"
#include "schedule/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace clave::detail {
namespace {

constexpr std::uint32_t kernels_own_bytes = 192;

Callback laid_over(Body body, const AxisList& axes) {
    std::vector<AxisList> groups{moving_axes(body.shape).without(axes)};
    for (const int axis : axes) groups.emplace_back().push_back(axis);
    const int batch_rank = arrange_axes(body, groups);
    return {std::move(body), batch_rank};
}

Body plain_body(const AnyView& view, Stream::Role role, NodeKind step) {
    Stream stream = make_stream(role, view.dtype(), 0, Access::layout(view), view.shape());
    stream.storage = Access::storage(view).get();
    return {view.shape(), {{step, view.dtype()}}, {stream}, {0}};
}

bool takes_vectors(const Body& body, int lanes) {
    return widest_lanes(body, 256) >= lanes && std::ranges::all_of(body.streams, [](const Stream& stream) {
               return stream.role != Stream::Role::output || stream.walk == Walk::unit;
           });
}

/// A function's parameters up to the place, and its statements up to the last step.
std::pair<std::string, Lines> function_parts(const Callback& callback, int lanes) {
    using fmt::format;
    const Body& body = callback.body;
    std::string declared = format("{}, const ulong index", parameters(body));
    for (int axis = callback.batch_rank; axis < body.rank; ++axis)
        declared += format(", const long x{}", axis);
    Lines lines = Lines{"const int j = 0;"} + locate_streams(body, 0, callback.batch_rank, "offset", "base");
    for (std::size_t s = 0; s < body.streams.size(); ++s) {
        std::string place = format("base{}", s);
        for (int axis = callback.batch_rank; axis < body.rank; ++axis)
            place += advance(body, s, axis, format("x{}", axis));
        lines.push_back(format("const long at{} = {};", s, place));
    }
    return {declared, lines + compute_steps(body, lanes)};
}

std::string load_function(const Callback& load, int lanes) {
    const auto [declared, lines] = function_parts(load, lanes);
    const StepId result = load.body.results[0];
    return fmt::format("ALWAYS_INLINE {} clave_read{}({}) {{\n    {}\n    return v{};\n}}\n",
                       type_name(load.body.steps[result].dtype, lanes), lanes, declared,
                       fmt::join(lines, "\n    "), result);
}

std::string store_function(const Callback& store, int lanes) {
    const auto [declared, lines] = function_parts(store, lanes);
    const DType dtype = std::ranges::find(store.body.steps, NodeKind::reduce, &Step::kind)->dtype;
    return fmt::format("ALWAYS_INLINE void clave_write{}({}, const {} reduced0) {{\n    {}\n}}\n", lanes,
                       declared, type_name(dtype, lanes),
                       fmt::join(lines + store_results(store.body, lanes, "STORE_ANYWHERE"), "\n    "));
}

}  // namespace

Callback Callback::reading(const AnyView& view, const AxisList& axes) {
    return laid_over(plain_body(view, Stream::Role::input, NodeKind::input), axes);
}

Callback Callback::writing(const AnyView& view, const AxisList& axes) {
    return laid_over(plain_body(view, Stream::Role::output, NodeKind::reduce), axes);
}

Callback Callback::writing(Body epilogue, const AxisList& axes) {
    return laid_over(std::move(epilogue), axes);
}

Callback Callback::computing(std::string_view operation, const AnyExpr& value, const AxisList& axes,
                             const Callback& store) {
    const std::uint32_t taken =
        KernelSize::of(store.body)
            .argument_bytes({static_cast<std::uint32_t>(store.body.rank), kernels_own_bytes});
    FusedOperands fused = fuse({operation, value.shape(), taken}, value.device(), {&value, 1});
    Callback load = laid_over(std::move(fused.body), axes);
    load.inputs = std::move(fused.inputs);
    return load;
}

bool Callback::lies_across() const {
    return batch_run() > 1 &&
           is_nearer(body.writes() ? body.streams[0] : leading_stream(body), batch_rank - 1, body.rank - 1);
}

Callbacks::Callbacks(std::string_view operation, Device device, Callback load, Callback store, int lanes)
    : operation_(operation), device_(std::move(device)), load_(std::move(load)), store_(std::move(store)) {
    load_.body.gpu_shape = store_.body.gpu_shape = context_of(device_, operation).tuning().gpu_shape;
    load_.body.lanes = store_.body.lanes =
        takes_vectors(load_.body, lanes) && takes_vectors(store_.body, lanes) ? lanes : 1;
}

KernelPtr Callbacks::kernel(std::string key, const char* name, const std::function<std::string()>& rest,
                            Extras extras, std::uint64_t most_registers) const {
    key += '\0';
    key += name;
    for (const Callback* each : {&load_, &store_}) {
        add_bytes(key, each->batch_rank);
        add_to_key(each->body, key);
    }
    extras.second_body = &store_.body;
    const auto text = [&] { return source(extras) + rest(); };
    return kernel_for(load_.body, device_, operation_, key, name, text, extras, most_registers);
}

void Callbacks::add_arguments(Launch& launch) const {
    detail::add_arguments(launch, load_.body, operation_);
    detail::add_arguments(launch, store_.body, operation_);
}

Work Callbacks::work() const {
    Work work{title_of(load_.body, operation_), moved_bytes(load_.body) + moved_bytes(store_.body)};
    add_functions_to_title(work.name, store_.body);
    return work;
}

std::string Callbacks::source(const Extras& extras) const {
    // Such a kernel reads many short runs, where a line far ahead would leave the cache before its use.
    std::string text = fmt::format(
        "{}#undef PREFETCH_BYTES\n#define PREFETCH_BYTES 256\n{}", declarations(load_.body, extras),
        embedded(load_.body.gpu_shape ? "codegen/access_gpu.cl" : "codegen/access_cpu.cl"));
    for (const int lanes : std::set{1, width()})
        text += load_function(load_, lanes) + store_function(store_, lanes);
    Lines declared;
    Lines loads;
    Lines stores;
    list_parameters(load_.body, "_before", declared, loads);
    list_parameters(store_.body, "_after", declared, stores);
    return text + fmt::format(
                      "#define PARAMETERS {}\n#define LOADS {}\n#define STORES {}\n"
                      "#define READ(lanes) JOIN(clave_read, lanes)\n"
                      "#define WRITE(lanes) JOIN(clave_write, lanes)\n",
                      fmt::join(declared, ", "), fmt::join(loads, ", "), fmt::join(stores, ", "));
}

}  // namespace clave::detail
