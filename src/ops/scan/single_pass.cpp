#include "ops/scan/single_pass.hpp"

#include "codegen/helpers.hpp"
#include "codegen/items.hpp"
#include "core/embedded.hpp"
#include "core/math.hpp"
#include "graph/user_function.hpp"
#include "ops/operands.hpp"
#include "ops/scan/tuning.hpp"
#include "runtime/settings.hpp"
#include "tuning/mesa.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <bit>

namespace clave::detail {
namespace {

using fmt::format;

/// The board's words before its nodes: a ticket, a length, and the rest of their sector.
constexpr std::uint64_t board_header = 4;

/// Numbers are equal by value, and all NaNs too; other items by their bytes, without any known padding.
std::string key_comparison(DType dtype) {
    const std::string head = "ALWAYS_INLINE bool clave_differ(const KEY_TYPE a, const KEY_TYPE b)";
    if (dtype.is_complex())
        return head +
               " { return (a.x != b.x | a.y != b.y) & ((a.x == a.x & a.y == a.y) | (b.x == b.x & b.y == "
               "b.y)); }\n";
    if (dtype.is_number()) {
        return format("{0} {{ return {1} != {2} & ({1} == {1} | {2} == {2}); }}\n", head,
                      widened_code(dtype, "a", 1), widened_code(dtype, "b", 1));
    }
    const std::size_t word = dtype.size() % 4 == 0 ? 4 : 1;
    std::vector<std::uint32_t> masks(dtype.size() / word);
    for (const Field& field : flat_fields(dtype)) {
        for (std::size_t byte = field.offset; byte < field.offset + field.dtype.size(); ++byte)
            masks[byte / word] |= 0xFFU << byte % word * 8;
    }
    Lines terms;
    for (std::size_t i = 0; i < masks.size(); ++i)
        terms.push_back(format("((x.words[{0}] ^ y.words[{0}]) & {1}U)", i, masks[i]));
    return format(
        "{} {{\n    const union {{ KEY_TYPE key; {} words[{}]; }} x = {{a}}, y = {{b}};\n    return "
        "{};\n}}\n",
        head, word == 4 ? "uint" : "uchar", masks.size(), fmt::join(terms, " | "));
}

/// Whether kernels have `device_fence`. PoCL runs a group of several work-items in an order of its own.
bool has_device_fence(const Context& context, const Tuning& tuning) {
    return context.ptx_level() != 0 ||
           (context.pocl_version() != 0 && context.info().kind == DeviceKind::cpu && !tuning.gpu_shape &&
            tuning[settings::portable] == 0);
}

std::uint64_t length_on(const AnyView& board) {
    std::uint64_t length = 0;
    board.get(1, &length);
    return length;
}

}  // namespace

std::string_view Combination::name() const { return operation != nullptr ? operation->name : ""; }

std::string Combination::definition(DType dtype, std::string_view function_name, int lanes) const {
    return format("ALWAYS_INLINE {0} {1}(const {0} a, const {0} b) {{ return {2}; }}\n",
                  type_name(dtype, lanes), function_name,
                  function != nullptr ? format("{}(a, b)", wrapper_name(*function, lanes))
                                      : operation_code(*operation, dtype, lanes, {"a", "b"}));
}

Extras Combination::extras(DType dtype, int lanes) const {
    Extras needed{{}, function.get()};
    if (operation != nullptr) needed.operations.push_back({operation, dtype, lanes});
    return needed;
}

std::string output_definition(DType sums, DType output, int lanes) {
    if (!output.is_half() || sums.is_half())
        return "#define OUT_TYPE VALUE_TYPE\n#define TO_OUT(x) (x)\n#define TO_OUTS(x) (x)\n";
    Helpers helpers;
    helpers.add_type(output, lanes);
    return format("{}#define OUT_TYPE {}\n#define TO_OUT(x) {}\n#define TO_OUTS(x) {}\n", helpers.text(),
                  type_name(output, 1), rounded_code(output, "x", 1), rounded_code(output, "x", lanes));
}

std::vector<Sequence::Part> scanned_parts(const AnyExpr& values, const Marks& marks,
                                          const std::optional<AnyExpr>& initial) {
    std::vector<Sequence::Part> parts{{"value", values}};
    if (marks.kind == Marks::Kind::flags) parts.push_back({"flag", marks.source.cast(ScalarType::boolean)});
    if (marks.kind == Marks::Kind::keys) parts.push_back({"key", marks.source});
    if (initial) parts.push_back({"initial", *initial});
    return parts;
}

SinglePass::SinglePass(std::string_view operation, const AnyExpr& values, const Marks& marks)
    : SinglePass(operation, values, marks, {}, {}) {}

SinglePass::SinglePass(std::string_view operation, const AnyExpr& values, const Marks& marks,
                       Combination combination, const std::optional<AnyExpr>& initial)
    : operation_(operation),
      device_(values.device()),
      tuned_(context_of(device_, operation)
                 .tuned(combination.operation != nullptr || combination.function != nullptr
                            ? scan_tuning::family
                            : scan_tuning::compress_family,
                        values.shape().size())),
      tuning_(tuned_.tuning),
      dtype_(values.dtype()),
      marks_(marks),
      combination_(std::move(combination)),
      exclusive_(initial.has_value()),
      position_bytes_(values.shape().size() < tuning_[settings::wide_positions_from] ? 4 : 8),
      tiling_(divide()),
      input_(operation, device_, values.shape(), scanned_parts(values, marks, initial),
             static_cast<int>(tiling_.run)) {
    input_.read_ahead(tuning_[scan_tuning::ahead_bytes] / dtype_.size());
}

// Nothing here depends on where the operands lie, so neither do a float's bits.
SinglePass::Tiling SinglePass::divide() const {
    const std::uint64_t size = dtype_.size();
    Tiling tiling;
    const std::uint64_t unit =
        std::max<std::uint64_t>(position_bytes_, std::min<std::uint64_t>(size & -size, 16));
    tiling.cell_bytes =
        !is_scan() ? position_bytes_
                   : (marks_.kind == Marks::Kind::none ? size : round_up(size + position_bytes_, unit));
    if (!tuning_.gpu_shape) {
        const bool in_lanes = combination_.operation != nullptr && marks_.kind == Marks::Kind::none;
        const std::uint64_t staged =
            size + (is_scan() && marks_.kind == Marks::Kind::keys ? marks_.source.dtype().size() : 0);
        tiling.run = in_lanes ? 16 : (is_scan() ? 8 : 4);
        tiling.items = std::max<std::uint64_t>(std::bit_floor(tuning_[scan_tuning::tile_bytes] / staged), 16);
        tiling.fan = tuning_[scan_tuning::fan];
        return tiling;
    }
    tiling.run = dtype_.is_number() ? std::min<std::uint64_t>(16 / size, 4) : 1;
    tiling.group = is_scan() ? tuning_[scan_tuning::group_size] : tuning_[scan_tuning::compress_group_size];
    const std::uint64_t most_rounds =
        is_scan() ? tuning_[scan_tuning::rounds] : tuning_[scan_tuning::compress_rounds];
    tiling.rounds =
        std::bit_floor(std::clamp<std::uint64_t>(most_rounds * 16 / (tiling.run * size), 1, most_rounds));
    // Without PTX each look at a sibling is an atomic, and many of those crowd each other.
    const bool has_ptx = context_of(device_, operation_).ptx_level() != 0;
    const std::uint64_t widest_fan = std::min<std::uint64_t>(tuning_[scan_tuning::fan], has_ptx ? 64 : 16);
    const auto local_bytes = [&] {
        tiling.fan = std::clamp<std::uint64_t>(tiling.group, 2, widest_fan);
        tiling.span = std::clamp<std::uint64_t>(tiling.group / tiling.fan, 1, 3);
        tiling.items = tiling.group * tiling.rounds * tiling.run;
        const std::uint64_t cells =
            tiling.group * tiling.rounds * 33 / 32 + tiling.group + tiling.span * (tiling.fan + 1);
        return (cells + 2) * tiling.cell_bytes + (is_scan() ? 0 : tiling.items * size);
    };
    while (local_bytes() > tuning_[settings::local_bytes] && tiling.rounds * tiling.group > 1)
        (tiling.rounds > 1 ? tiling.rounds : tiling.group) /= 2;
    return tiling;
}

// A word carries four bytes. Nodes that share a sector of the cache hold each other up.
std::uint64_t SinglePass::node_words() const { return round_up(divide_up(tiling_.cell_bytes, 4), 4); }

std::string SinglePass::source(DType output, bool aligned, bool bypass) const {
    const bool in_lanes =
        combination_.operation != nullptr && marks_.kind == Marks::Kind::none && input_.lanes() == 16;
    std::string text = format(
        "#define COUNTS {:d}\n#define FLAGS {}\n#define EXCLUSIVE {:d}\n#define POSITION {}\n#define GROUP "
        "{}\n"
        "#define FAN_BITS {}\n#define SPAN {}\n#define PATIENCE {}\n#define REVERSED {:d}\n",
        !is_scan(), static_cast<int>(marks_.kind), exclusive_, position_bytes_ == 4 ? "uint" : "ulong",
        tiling_.group, std::countr_zero(tiling_.fan), tiling_.span, tuning_[look_back_tuning::patience],
        tuning_[look_back_tuning::reversed]);
    if (marks_.kind == Marks::Kind::keys) text += key_comparison(marks_.source.dtype());
    if (dtype_.is_number() && !dtype_.is_complex())
        text += format("#define MASK {}\n", opencl_name(integer_type(dtype_.size(), true)));
    if (is_scan())
        text += combination_.definition(dtype_) + output_definition(dtype_, output, input_.lanes());
    text += format("#define NODE_WORDS {}\n#define FIRST_PAUSE {}\n#define PAUSE {}\n", node_words(),
                   tuning_[look_back_tuning::first_pause], tuning_[look_back_tuning::pause]);
    const Context& context = context_of(device_, operation_);
    text += format("#define TICKETS {:d}\n#define HAS_FENCE {:d}\n", starts_groups_apart(context.info()),
                   has_device_fence(context, tuning_));
    text += embedded("ops/scan/cell.cl");
    text += embedded("ops/scan/look_back.cl");
    if (tuning_.gpu_shape) {
        text += format("#define ROUNDS {}\n#define RUN {}\n#define ALIGNED {:d}\n{}{}", tiling_.rounds,
                       tiling_.run, aligned, embedded("ops/group.cl"), embedded("ops/scan/tile_gpu.cl"));
    } else {
        text += format("#define TILE {}\n#define IN_LANES {:d}\n#define STREAMS {:d}\n", tiling_.items,
                       in_lanes, bypass);
        if (in_lanes) {
            const std::string_view name = dtype_.is_float() ? combination_.operation->name : "";
            text += format("#define MAY_BE_SPOILT(total) {}\n",
                           name == "multiply" ? "1" : (name == "add" ? "!isfinite(total)" : "0"));
            text += combination_.definition(dtype_, "clave_operate_lanes", 16);
        }
    }
    const bool by_runs = !tuning_.gpu_shape && marks_.kind == Marks::Kind::keys;
    return text += embedded(format("ops/scan/{}_{}.cl", is_scan() ? (by_runs ? "runs" : "scan") : "compress",
                                   tuning_.gpu_shape ? "gpu" : "cpu"));
}

AnyView SinglePass::run(const AnyView& target, const AnyView* keys) const {
    const TuningScope scope(tuned_);
    const std::uint64_t tiles = divide_up(input_.count(), tiling_.items);
    const bool in_place = input_.reads(target);
    const bool aligned = tuning_.gpu_shape && is_scan() && offset_of(target) % tiling_.run == 0;
    const bool bypass = !tuning_.gpu_shape && dtype_.is_number() && !dtype_.is_complex() && !in_place &&
                        input_.count() * dtype_.size() >= tuning_[settings::stream_from_bytes] &&
                        (!is_scan() || offset_of(target) % 16 == 0);
    std::string key = format("{} {} {} {} {} {} ", static_cast<int>(marks_.kind), exclusive_, position_bytes_,
                             aligned, bypass, combination_.name());
    if (is_scan() && target.dtype().is_half()) key += target.dtype().name();
    if (marks_.kind == Marks::Kind::keys)
        key += format("{} {}", Access::fields_id(marks_.source.dtype()), marks_.source.dtype());
    const Extras extras = combination_.extras(dtype_, input_.lanes());
    // Only the plainest scans come near enough to the limit to gain by it.
    const bool is_plain =
        combination_.operation != nullptr && marks_.kind == Marks::Kind::none && dtype_.size() <= 4;
    const std::uint64_t most_registers = is_plain ? tuning_[scan_tuning::registers] : 0;
    const KernelPtr kernel = input_.kernel(
        std::move(key), is_scan() ? "clave_scan" : "clave_compress",
        [&] { return source(target.dtype(), aligned, bypass); }, extras, most_registers);

    const std::uint64_t nodes = tiles == 1 ? 0 : tiles + tiles / (tiling_.fan - 1);
    AnyView board = AnyArray::uninitialized(device_, ScalarType::uint64, board_header + nodes * node_words());
    cl_mem words = storage_of(board, operation_).buffer(operation_, Use::write);
    Context& context = context_of(device_, operation_);
    if (tiles > 1) context.queue().zero(words, byte_range(board));

    const auto launch = [&](bool shares_items, const auto& work) {
        Launch call(kernel);
        input_.add_arguments(call);
        call.arg(words).arg(static_cast<std::uint32_t>(tiles));
        is_scan() ? call.arg(static_cast<std::uint32_t>(shares_items)) : call.arg(target.size());
        // A compression that only counts has no target, and some drivers refuse a null buffer.
        add_array(call, target.size() == 0 ? board : target, Use::write, operation_);
        if (keys != nullptr) add_array(call, *keys, Use::write, operation_);
        call.describe(work).run(tiles, tiling_.group);
    };
    const bool has_fence = has_device_fence(context, tuning_);
    if (in_place && !has_fence && tiles > 1) {
        launch(true, [&] { return Work{step_title(operation_, "totals"), input_.work(0).bytes}; });
        context.queue().zero(words, {0, sizeof(std::uint64_t)});  // the ticket
    }
    launch(in_place && has_fence, [&] {
        Work work = input_.work(bytes_of(target));
        // How much a selection writes is known only after it has run.
        if (keys != nullptr || (!is_scan() && target.size() != 0)) work.bytes = 0;
        return work;
    });
    return board;
}

std::uint64_t SinglePass::compress(const AnyView& target) const { return length_on(run(target, nullptr)); }

void SinglePass::scan(const AnyView& target) const { run(target, nullptr); }

std::uint64_t SinglePass::reduce_runs(const AnyView& keys, const AnyView& values) const {
    return length_on(run(values, &keys));
}

}  // namespace clave::detail
