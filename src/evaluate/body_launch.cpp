#include "evaluate/body_launch.hpp"

#include <clave/program.hpp>

#include "codegen/map_source.hpp"
#include "codegen/row_plan.hpp"
#include "codegen/tuning.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "graph/user_function.hpp"
#include "runtime/build_ahead.hpp"
#include "schedule/schedule.hpp"
#include "types/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace clave::detail {
namespace {

/// Builds each function alone, for a message at the user's own line.
[[noreturn]] void blame(const std::set<const UserFunction*>& functions, const Device& device,
                        const DeviceError& error) {
    std::vector<std::string> prototypes;
    for (const UserFunction* function : functions) {
        if ((function->struct_definitions() + function->source).find("double") != std::string::npos) {
            context_of(device, function->name).require_support(function->name, ScalarType::float64);
        }
        BuildOptions options{.structs = function->parameters};
        options.structs.push_back(function->result);
        std::erase_if(options.structs, [](DType dtype) { return !dtype.has_fields(); });
        try {
            device.build(function->source, options);
        } catch (const BuildError& own) {
            fail<BuildError>("{}: {}", function->name, own.what());
        }
        prototypes.push_back(function->prototype());
    }
    const std::string_view log = error.what();
    fail<BuildError>(
        "the source must define exactly '{}'{}:{}", fmt::join(prototypes, "' and '"),
        functions.size() > 1 ? ", and two sources in one expression must not share another name" : "",
        log.substr(std::min(log.find('\n'), log.size())));
}

/// As codegen/fault.cl writes it.
std::exception_ptr error_in(const FaultWords& words) {
    struct Fault {
        std::int32_t row, is_signed;
        std::int64_t value, bound;
    };
    const auto [row, is_signed, value, bound] = std::bit_cast<Fault>(words);
    if (row == 0) return nullptr;
    const MapFunction& function = map_functions()[row];
    const Number number = is_signed != 0 ? Number(value) : Number(static_cast<std::uint64_t>(value));
    const std::string message = fmt::format(fmt::runtime(function.fault), number, bound);
    return function.name.ends_with("_index") ? std::make_exception_ptr(SubscriptError(message))
                                             : std::make_exception_ptr(UsageError(message));
}

/// Of a stream without gaps.
ByteRange dense_range(const Stream& stream) {
    const std::uint64_t begin = static_cast<std::uint64_t>(stream.offset) * stream.dtype.size();
    return {begin, begin + stream.items * stream.dtype.size()};
}

cl_mem buffer_of(const Stream& stream, std::string_view operation) {
    Storage& storage = storage_of(stream);
    if (stream.role == Stream::Role::input) return storage.buffer(operation, Use::read);
    return storage.is_plain() || !stream.is_dense ? storage.buffer(operation, Use::write)
                                                  : storage.buffer_to_fill(operation, dense_range(stream));
}

/// Does a plain copy or zeroing through the driver, where that is as fast as a kernel, which needs compiling.
bool run_in_driver(const Plan& plan, Queue& queue, std::string_view operation) {
    const Step& step = plan.steps[0];
    if (plan.steps.size() != 1 || plan.results.size() != 1 || plan.rank != 1 ||
        plan.streams[0].walk != Walk::unit)
        return false;
    const ByteRange range = dense_range(plan.streams[0]);
    if (range.size() >= 1 << 20) return false;
    const bool zeroes = step.kind == NodeKind::constant && !step.node->is_variable &&
                        bits_of(step.node->value) == NumberBits{};
    if (!zeroes && (step.kind != NodeKind::input || plan.streams[1].walk != Walk::unit)) return false;
    if (BuildAhead::rehearsing() != nullptr) return true;
    if (zeroes) {
        queue.zero(buffer_of(plan.streams[0], operation), range);
        return true;
    }
    cl_mem input = buffer_of(plan.streams[1], operation);
    cl_mem output = buffer_of(plan.streams[0], operation);
    if (input != output || dense_range(plan.streams[1]) != range)
        queue.copy(input, dense_range(plan.streams[1]), output, range.begin);
    return true;
}

}  // namespace

KernelPtr kernel_for(const Body& body, const Device& device, std::string_view operation,
                     const std::string& key, const char* name, const std::function<std::string()>& source,
                     const Extras& extras, std::uint64_t most_registers) {
    Context& context = context_of(device, operation);
    std::set<const UserFunction*> functions;
    if (extras.function != nullptr) functions.insert(extras.function);
    for (const Body* each : {&body, extras.second_body}) {
        for (const Step& step : each != nullptr ? std::span(each->steps) : std::span<const Step>()) {
            if (step.function() != nullptr) functions.insert(step.function());
            if (part_type(step.dtype.scalar()) == ScalarType::float64 &&
                (step.dtype.is_number() || step.function() != nullptr))
                context.require_support(operation, step.dtype);
        }
    }
    const auto name_for_trace = [&] { return title_of(body, operation); };
    try {
        return context.builtin(key, name, source, most_registers, name_for_trace, !functions.empty());
    } catch (const DeviceError& error) {
        if (functions.empty() || error.status() != CL_BUILD_PROGRAM_FAILURE) throw;
        blame(functions, device, error);
    }
}

void add_arguments(Launch& launch, const Body& body, std::string_view operation) {
    if (launch.is_rehearsal()) return;
    launch.arg(body.count);
    for (int axis = 1; axis < body.rank; ++axis) launch.arg(body.extents[axis]);
    for (const Stream& stream : body.streams) {
        if (stream.in_memory() && stream.buffer_from < 0) launch.arg(buffer_of(stream, operation));
        launch.arg(stream.offset);
        body.for_strides(stream, [&](int /*axis*/, std::int64_t stride) {
            if (body.passes(stream, stride)) launch.arg(stride);
        });
    }
    for (const Step& step : body.steps) {
        if (step.kind == NodeKind::constant) launch.number(step.node->value);
    }
    if (body.may_fault()) launch.fault_record(error_in);
}

std::uint64_t moved_bytes(const Body& body, std::uint64_t most_items) {
    std::uint64_t bytes = 0;
    for (const Stream& stream : body.streams)
        if (stream.in_memory())
            bytes += std::min(stream.items, most_items) *
                     (stream.inner_stride != 0 ? stream.inner_length : 1) * stream.dtype.size();
    return bytes;
}

namespace {

void launch_plan(const RowPlan& plan, const Device& device, std::string_view operation) {
    Launch launch(kernel_for(plan, device, operation, plan.key(), "clave_rows",
                             [&plan] { return generate_source(plan); }));
    add_arguments(launch, plan, operation);
    launch.arg(plan.tasks)
        .arg(plan.near_tasks)
        .arg(static_cast<std::uint32_t>(plan.segment))
        .arg(static_cast<std::uint32_t>(plan.teams));
    launch.describe([&] { return Work{title_of(plan, operation), moved_bytes(plan)}; });
    launch.run(divide_up(plan.tasks, plan.teams), plan.group_size());
}

}  // namespace

void launch_rows(Body body, const AxisList& reduced, const Device& device, std::string_view operation) {
    Context& context = context_of(device, operation);
    const RowDevice about{context.tuning(), context.ptx_level() != 0,
                          [&context] { return context.most_local_bytes(); }};
    launch_plan(plan_rows(std::move(body), reduced, about), device, operation);
}

void launch_map(Body body, const Device& device, std::string_view operation) {
    Context& context = context_of(device, operation);
    const TuningScope scope(context.tuned(elementwise_tuning::family, body.shape.size()));
    if (const auto by_rows = plan_map_by_rows(body, context.tuning()))
        return launch_plan(*by_rows, device, operation);
    const Plan plan = make_plan(std::move(body), context.tuning());
    if (!context.queues_copies_slowly() && run_in_driver(plan, context.queue(), operation)) return;
    Launch launch(kernel_for(plan, device, operation, plan.key(), "clave_elementwise",
                             [&plan] { return generate_source(plan); }));
    add_arguments(launch, plan, operation);
    launch.describe([&] { return Work{title_of(plan, operation), moved_bytes(plan)}; });
    launch.run(plan.group_count(), plan.gpu_shape ? plan.per_group : 1);
}

}  // namespace clave::detail
