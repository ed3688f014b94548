#include "ops/linalg/epilogue.hpp"

#include "core/embedded.hpp"
#include "core/layout.hpp"
#include "evaluate/body_launch.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/operands.hpp"
#include "schedule/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace clave::detail {
namespace {

/// A GPU's work-item has its sums in fours. A CPU's takes a line of the cache at a time.
constexpr int gpu_epilogue_lanes = 4;
constexpr std::uint64_t cpu_epilogue_bytes = 64;
/// A longer epilogue is not repeated for each of a GPU's rows of sums.
constexpr std::size_t most_unrolled_steps = 16;

/// The macros of epilogue.cl that kernels use whether they have one or not.
constexpr std::string_view no_epilogue =
    "#define EPILOGUE_PARAMETERS\n#define START_HOLDING\n#define FINISH_HELD\n";

void arrange_for_product(Body& body, DType dtype, Ending::Places places) {
    const int last = body.shape.rank() - 1;
    std::array<AxisList, 2> groups;
    for (const int axis : moving_axes(body.shape))
        groups.at(places == Ending::Places::rows && axis == last ? 1 : 0).push_back(axis);
    arrange_axes(body, std::span(groups).first(places == Ending::Places::rows ? 2 : 1));
    walk_along(body, body.rank - 1);

    const auto outputs = std::span(body.streams).first(body.results.size());
    const auto writes_vectors = [&](const Stream& stream) {
        return stream.walk == Walk::unit && (!body.gpu_shape || is_aligned(body, stream, gpu_epilogue_lanes));
    };
    if (!std::ranges::all_of(outputs, writes_vectors)) return;
    if (!body.gpu_shape) {
        body.lanes = std::min(widest_lanes(body, cpu_epilogue_bytes),
                              static_cast<int>(cpu_epilogue_bytes / sum_type(dtype).size()));
    } else if (places == Ending::Places::rows && body.shape[last] % gpu_epilogue_lanes == 0 &&
               widest_lanes(body, 32) >= gpu_epilogue_lanes) {
        body.lanes = gpu_epilogue_lanes;
        for (Stream& stream : body.streams) {
            if (!is_aligned(body, stream, body.lanes)) stream.walk = Walk::strided;
        }
    }
}

/// `n` of a kernel's `sums`, as the items that a second kernel would load.
std::string result_code(DType dtype) {
    if (dtype.is_integer())
        return fmt::format("VECTOR(as_{}, n)(NARROW_OUTPUT(n, sums))", type_name(dtype, 1));
    return "NARROW_OUTPUT(n, sums)";
}

/// What epilogue.cl needs before it.
std::string epilogue_source(const Body& body, DType dtype) {
    using fmt::format;
    std::string text = declarations(body);
    text += embedded(body.gpu_shape ? "codegen/access_gpu.cl" : "codegen/access_cpu.cl");
    for (const int lanes : std::set{1, body.lanes}) {
        text += format(
            "ALWAYS_INLINE void clave_finish{}({}, const ulong index, const long j, const {} reduced0) {{\n"
            "    {}\n    {}\n    {}\n}}\n",
            lanes, parameters(body), type_name(dtype, lanes),
            fmt::join(locate_streams(body, 0, body.vector_axis, "offset", "at"), "\n    "),
            fmt::join(compute_steps(body, lanes), "\n    "),
            fmt::join(store_results(body, lanes, "STORE_ANYWHERE"), "\n    "));
    }
    Lines declared;
    Lines names;
    list_parameters(body, "_after", declared, names);
    const std::string length = body.rank == 1 ? "count_after" : format("extent{}_after", body.vector_axis);
    const std::string line =
        format("(({0})(position) / ({0})LINE_LENGTH)", body.has_narrow_index() ? "uint" : "ulong");
    return text + format(
                      "#undef WIDTH\n#define EPILOGUE_LANES {}\n#define EPILOGUE_IS_SHORT {:d}\n"
                      "#define EPILOGUE_PARAMETERS , {}\n#define EPILOGUE_ARGUMENTS {}\n"
                      "#define LINE_LENGTH {}\n#define LINE_OF(position) {}\n#define AS_RESULT(n, sums) {}\n",
                      body.lanes, !body.is_costly() && body.steps.size() <= most_unrolled_steps,
                      fmt::join(declared, ", "), fmt::join(names, ", "), length, body.rank == 1 ? "0" : line,
                      result_code(dtype));
}

}  // namespace

AnyView positions_of(const Body& epilogue, DType dtype) {
    return make_view(nullptr, dtype, dense_layout(epilogue.shape));
}

Ending::Ending(std::string_view operation, const AnyView& a, DType output, const Scaling& scaling,
               Places places)
    : operation_(operation), device_(a.device()), input_(a.dtype()), output_(output), scaling_(scaling) {
    if (scaling.epilogue == nullptr) return;
    Body& body = epilogue_.emplace(*scaling.epilogue);
    body.gpu_shape = context_of(device_, operation).tuning().gpu_shape;
    arrange_for_product(body, output_, places);
}

KernelPtr Ending::kernel(std::string key, const char* name, const std::function<std::string()>& source,
                         const std::function<std::string()>& title, std::uint64_t most_registers) const {
    const auto product = [&] { return arithmetic_source(input_, output_) + source(); };
    add_bytes(key, input_.scalar(), output_.scalar());
    if (!epilogue_) {
        const auto plain = [&] { return fmt::format("{}{}", no_epilogue, product()); };
        return context_of(device_, operation_).builtin(key, name, plain, most_registers, title);
    }
    const auto fused = [&] {
        return fmt::format("{}{}{}", epilogue_source(*epilogue_, output_), embedded("ops/linalg/epilogue.cl"),
                           product());
    };
    add_to_key(*epilogue_, key);
    return kernel_for(*epilogue_, device_, operation_, key, "clave_product", fused, {}, most_registers);
}

Launch& Ending::add_output(Launch& launch, const AnyView& output) const {
    return epilogue_ ? launch.arg(cl_mem{}).arg(std::int64_t{0})
                     : add_array(launch, output, Use::write, operation_);
}

void Ending::add_to(Launch& launch) const {
    scaling_.alpha.add_to(launch);
    scaling_.beta.add_to(launch);
    if (epilogue_) add_arguments(launch, *epilogue_, operation_);
}

Work Ending::work(Work before, std::uint64_t output_bytes) const {
    if (epilogue_) add_functions_to_title(before.name, *epilogue_);
    before.bytes += epilogue_ ? moved_bytes(*epilogue_) : scaling_.bytes_moved(output_bytes);
    return before;
}

}  // namespace clave::detail
