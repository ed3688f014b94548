// Scans along an axis. The items are seen as (outer, length, inner): a line is a row where `inner` is 1, and
// else a column. Each line is walked from its start, so no group waits for another. Lines that are too few to
// fill the device, or so long that a float's error would grow, are cut in parts: a first launch totals each
// part, and the scan of those totals gives each its prefix.

#include "ops/scan/lines.hpp"

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "ops/operands.hpp"
#include "ops/scan/tuning.hpp"
#include "runtime/settings.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <bit>

namespace clave::detail {
namespace {

using fmt::format;

struct LineShape {
    std::uint64_t outer = 1;
    std::uint64_t length = 1;
    std::uint64_t inner = 1;

    std::uint64_t count() const { return outer * inner; }
    bool are_rows() const { return inner == 1; }
};

LineShape lines_along(const Shape& shape, int axis) {
    LineShape lines{.length = shape[axis]};
    for (int i = 0; i < shape.rank(); ++i) {
        if (i != axis) (i < axis ? lines.outer : lines.inner) *= shape[i];
    }
    return lines;
}

/// Nothing in it depends on where the operands lie, so neither do a float's bits.
struct LinePlan {
    std::uint64_t group = 1;
    std::uint64_t lanes = 1;   ///< lines that a work-item has at once
    std::uint64_t run = 1;     ///< items of each
    std::uint64_t team = 1;    ///< work-items along a line
    std::uint64_t across = 1;  ///< GPU: work-items side by side; CPU: outer indices that a work-item takes
    std::uint64_t blocks = 1;  ///< groups for one part of all lines
    std::uint64_t part = 0;    ///< items of a line

    std::uint64_t vector(const LineShape& lines) const { return lines.are_rows() ? run : lanes; }
};

LinePlan plan_for_gpu(const Context& context, const LineShape& lines, DType dtype, bool has_heads) {
    const Tuning& tuning = context.tuning();
    const std::uint64_t size = dtype.size();
    const std::uint64_t width = dtype.is_number() ? std::min<std::uint64_t>(16 / size, 4) : 1;
    const std::uint64_t most_depth =
        tuning[lines.are_rows() ? scan_tuning::row_depth : scan_tuning::column_depth];
    const std::uint64_t depth =
        std::bit_floor(std::clamp<std::uint64_t>(most_depth * 16 / (width * size), 1, most_depth));
    LinePlan plan{
        .group = tuning[lines.are_rows() ? scan_tuning::row_group_size : scan_tuning::column_group_size]};
    if (lines.are_rows()) {
        plan.lanes = depth;
        plan.run = width;
    } else {
        plan.lanes = lines.inner % width == 0 ? width : 1;
        plan.run = lines.length <= 4 ? std::min<std::uint64_t>(depth, 4) : depth;
    }
    const std::uint64_t cell_bytes = has_heads ? size + std::clamp<std::uint64_t>(size & -size, 8, 16) : size;
    const std::uint64_t staged_bytes = lines.are_rows() ? plan.run * size : 0;
    while (plan.lanes * plan.group * (2 * cell_bytes + staged_bytes) > tuning[settings::local_bytes] &&
           plan.group > 1)
        plan.group /= 2;

    const std::uint64_t most_across = lines.are_rows() ? 1 : std::bit_ceil(lines.inner / plan.lanes);
    const std::uint64_t least_across =
        std::bit_ceil(divide_up(tuning[scan_tuning::column_bytes], plan.lanes * size));
    plan.team = std::min(plan.group / std::min({least_across, most_across, plan.group}),
                         std::bit_ceil(divide_up(lines.length, plan.run)));
    const auto blocks = [&](std::uint64_t team) {
        return divide_up(lines.count(), plan.group / team * plan.lanes);
    };
    // Narrower strips are quicker than a second pass, down to 64 bytes.
    const std::uint64_t units = context.info().compute_units;
    const auto fills_device = [&](std::uint64_t team) { return 4 * blocks(team) >= 3 * units; };
    for (std::uint64_t team = plan.team;
         !lines.are_rows() && !fills_device(plan.team) && plan.group / team * plan.lanes * size >= 64;
         team *= 2) {
        if (fills_device(team)) plan.team = team;
    }
    // A smaller team has less to exchange, but must still read whole lines of the cache.
    while (plan.team > 1 && plan.team * most_across > 32 &&
           blocks(plan.team / 2) >= units * tuning[scan_tuning::groups_a_unit])
        plan.team /= 2;
    plan.across = std::min(plan.group / plan.team, most_across);
    plan.blocks = blocks(plan.team);

    const std::uint64_t steps = divide_up(lines.length, plan.team * plan.run);
    const std::uint64_t parts =
        fills_device(plan.team) || steps <= 16 ? 1 : divide_up(8 * units, plan.blocks);
    plan.part =
        std::min(std::max<std::uint64_t>(divide_up(steps, parts), 2), tuning[scan_tuning::most_steps]) *
        plan.team * plan.run;
    return plan;
}

LinePlan plan_for_cpu(const Context& context, const LineShape& lines, DType dtype) {
    const Tuning& tuning = context.tuning();
    const std::uint64_t share = std::max<std::uint64_t>(tuning[scan_tuning::tile_bytes] / dtype.size(), 16);
    LinePlan plan{.run = 8};
    // A strip's sums stay in the first cache.
    plan.lanes = lines.are_rows() ? 1 : std::max<std::uint64_t>(std::bit_floor(share) / 32, 16);
    plan.across = std::max<std::uint64_t>(share / (lines.length * lines.inner), 1);
    plan.blocks = divide_up(lines.outer, plan.across) * divide_up(lines.inner, plan.lanes);
    const std::uint64_t units = context.info().compute_units;
    const std::uint64_t parts = 2 * plan.blocks > units ? 1 : divide_up(4 * units, plan.blocks);
    const std::uint64_t least = divide_up(share, std::min(lines.inner, plan.lanes));
    plan.part = round_up(std::min(std::max(divide_up(lines.length, parts), least),
                                  tuning[scan_tuning::most_steps] * (lines.are_rows() ? plan.run : 1)),
                         plan.run);
    return plan;
}

KernelPtr lines_kernel(const Sequence& input, const Tuning& tuning, const LineShape& lines,
                       const LinePlan& plan, const Marks& marks, const Combination& combination, DType dtype,
                       bool is_exclusive, const AnyView& target) {
    const DType output = target.dtype();
    const std::uint64_t vector = plan.vector(lines);
    const bool has_vectors = tuning.gpu_shape
                                 ? vector > 1 && (!lines.are_rows() || lines.length % vector == 0)
                                 : dtype.is_number() && !dtype.is_complex();
    // A step may go past the last item.
    const bool is_narrow = 2 * input.count() < tuning[settings::wide_positions_from];
    const std::string macros = format(
        "#define COUNTS 0\n#define FLAGS {}\n#define EXCLUSIVE {:d}\n#define POSITION {}\n"
        "#define ROWS {:d}\n#define GROUP {}\n#define LANES {}\n#define RUN {}\n"
        "#define VECTORS {:d}\n#define ALIGNED {:d}\n",
        static_cast<int>(marks.kind), is_exclusive, is_narrow ? "uint" : "ulong", lines.are_rows(),
        plan.group, plan.lanes, plan.run, has_vectors,
        tuning.gpu_shape && has_vectors && offset_of(target) % vector == 0);
    const auto source = [&] {
        return format("{}{}{}{}{}{}", macros, combination.definition(dtype),
                      output_definition(dtype, output, tuning.gpu_shape ? 1 : static_cast<int>(plan.run)),
                      embedded("ops/scan/cell.cl"), embedded("ops/scan/lines.cl"),
                      embedded(tuning.gpu_shape ? "ops/scan/lines_gpu.cl" : "ops/scan/lines_cpu.cl"));
    };
    return input.kernel(format("{}{} {}", macros, combination.name(), output.is_half() ? output.name() : ""),
                        "clave_scan_lines", source, combination.extras(dtype, 1));
}

}  // namespace

void scan_lines(std::string_view operation, const AnyExpr& values, int axis, const Marks& marks,
                const Combination& combination, const std::optional<AnyExpr>& initial,
                const AnyView& target) {
    const Device device = values.device();
    const Context& context = context_of(device, operation);
    const TuningScope scope(context.tuned(scan_tuning::family, target.size()));
    const Tuning& tuning = context.tuning();
    const LineShape lines = lines_along(target.shape(), axis);
    const bool has_heads = marks.kind == Marks::Kind::flags;
    if (lines.count() == 1) return SinglePass(operation, values, marks, combination, initial).scan(target);
    if (lines.are_rows() && !has_heads && lines.length >= tuning[scan_tuning::long_row]) {
        const StepwiseWrite stepwise;
        const AnyExpr rows = values.reshape({lines.outer, lines.length});
        for (std::uint64_t row = 0; row < lines.outer; ++row) {
            SinglePass(operation, rows.slice(row, row + 1), marks, combination, initial)
                .scan(target.reshape({lines.outer, lines.length}).slice(row, row + 1));
        }
        return;
    }

    const DType dtype = values.dtype();
    const LinePlan plan = tuning.gpu_shape ? plan_for_gpu(context, lines, dtype, has_heads)
                                           : plan_for_cpu(context, lines, dtype);
    const Sequence input(operation, device, target.shape(), scanned_parts(values, marks, initial),
                         tuning.gpu_shape ? static_cast<int>(plan.vector(lines)) : 8);
    const KernelPtr kernel =
        lines_kernel(input, tuning, lines, plan, marks, combination, dtype, initial.has_value(), target);

    // Some drivers refuse a null buffer, so the target stands in for those that are not used.
    const std::uint64_t parts = divide_up(lines.length, plan.part);
    const Shape earlier{lines.outer, parts - 1, lines.inner};
    const AnyView totals = parts > 1 ? AnyArray::uninitialized(device, dtype, earlier).view() : target;
    const AnyView heads = parts > 1 && has_heads
                              ? AnyArray::uninitialized(device, ScalarType::boolean, earlier).view()
                              : target;
    const auto launch = [&](bool totals_only) {
        Launch call(kernel);
        call.describe([&] {
            return totals_only ? Work{step_title(operation, "totals"), input.work(0).bytes}
                               : input.work(bytes_of(target));
        });
        input.add_arguments(call);
        call.arg(lines.outer).arg(lines.length).arg(lines.inner).arg(plan.part).arg(parts).arg(plan.blocks);
        for (const std::uint64_t each : {plan.across, plan.team, std::uint64_t{totals_only}})
            call.arg(static_cast<std::uint32_t>(each));
        for (const AnyView* view : {&totals, &heads})
            call.arg(storage_of(*view, operation).buffer(operation, Use::write));
        add_array(call, target, Use::write, operation);
        call.run(plan.blocks * (totals_only ? parts - 1 : parts), plan.group);
    };
    if (parts > 1) {
        const PrivateWrite private_write;
        launch(true);
        if (parts > 2) {
            scan_lines(operation, totals, 1, has_heads ? Marks{marks.kind, heads} : Marks(), combination, {},
                       totals);
        }
    }
    launch(false);
}

}  // namespace clave::detail
