#include "evaluate/body_launch.hpp"

#include <clave/program.hpp>

#include "array/storage.hpp"
#include "core/fail.hpp"
#include "evaluate/describe.hpp"
#include "graph/user_function.hpp"

#include <fmt/format.h>

#include <algorithm>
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

const Device& device_of(const Body& body) {
    return std::ranges::find_if(body.steps, [](const Step& step) { return !step.node->is_plain_number; })
        ->node->device;
}

/// Passes a flag, and has the next wait throw `message` if the kernel sets it.
void add_fault_flag(Launch& launch, const Device& device, const char* message, std::string_view operation) {
    const AnyView flag = AnyArray::uninitialized(device, ScalarType::int32, {});
    cl_mem buffer = storage_of(flag, operation).buffer(operation, Use::write);
    Queue& queue = context_of(device, operation).queue();
    const ByteRange range = byte_range(flag);
    queue.zero(buffer, range);
    launch.arg(buffer).then([flag, buffer, range, message, &queue] {
        const auto host = std::make_shared<std::int32_t>();
        EventHandle done;
        queue.start_read(buffer, range, host.get(), &done);
        queue.watchlist().add_flag(std::move(done), host, message);
    });
}

}  // namespace

void require_fresh(const Node& node, std::string_view operation) {
    if (node.kind != NodeKind::input) return;
    if (*node.stale) {
        fail(
            "{}: an input of the expression ({} of shape {}) was written after the expression was built; "
            "assign the expression to an array before that write, or build it again",
            operation, node.dtype, node.shape());
    }
    if (std::any_of(node.sources_stale.begin(), node.sources_stale.end(),
                    [](const auto& stale) { return stale->load(); })) {
        fail(
            "{}: an input of the expression was written after the expression was built; "
            "assign the expression to an array before that write, or build it again",
            operation);
    }
}

KernelPtr kernel_for(const Body& body, const Device& device, std::string_view operation,
                     const std::string& key, const char* name, const std::function<std::string()>& source,
                     const UserFunction* extra, std::uint64_t most_registers) {
    Context& context = context_of(device, operation);
    bool has_user_code = extra != nullptr;
    for (const Step& step : body.steps) {
        if (step.node->function) has_user_code = true;
        if (step.node->dtype.is_number() || step.node->function)
            context.require_support(operation, step.node->dtype);
    }
    const auto name_for_trace = [&] { return title_of(body, operation); };
    try {
        return context.builtin(key, name, source, most_registers, name_for_trace, has_user_code);
    } catch (const DeviceError& error) {
        std::set<const UserFunction*> functions{extra};
        for (const Step& step : body.steps) functions.insert(step.node->function.get());
        functions.erase(nullptr);
        if (functions.empty() || error.status() != CL_BUILD_PROGRAM_FAILURE) throw;
        blame(functions, device, error);
    }
}

void add_arguments(Launch& launch, const Body& body, cl_mem output, std::string_view operation) {
    launch.arg(body.count);
    for (int axis = 1; axis < body.rank; ++axis) launch.arg(body.extents[axis]);
    for (const Stream& stream : body.streams) {
        if (stream.in_memory())
            launch.arg(stream.node == nullptr ? output : stream.node->storage->buffer(operation, Use::read));
        launch.arg(stream.offset);
        for (int axis = 0; axis < body.rank; ++axis) {
            if (body.takes_stride(stream, axis)) launch.arg(stream.strides[axis]);
        }
    }
    for (const Step& step : body.steps) {
        const Node& node = *step.node;
        if (node.kind == NodeKind::constant) launch.bytes(node.value.data(), node.dtype.size());
    }
    if (const char* fault = body.fault()) add_fault_flag(launch, device_of(body), fault, operation);
}

}  // namespace clave::detail
