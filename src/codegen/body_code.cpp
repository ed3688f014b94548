#include "codegen/body_code.hpp"

#include "codegen/cells.hpp"
#include "codegen/helpers.hpp"
#include "codegen/lookup_code.hpp"
#include "core/embedded.hpp"
#include "core/math.hpp"
#include "core/text.hpp"
#include "graph/user_function.hpp"
#include "types/types.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

namespace clave::detail {
namespace {

using fmt::format;

std::string declare_bytes(DType dtype) {
    std::size_t word = 16;
    while (dtype.size() % word != 0) word /= 2;
    return format("typedef struct {{ {} words[{}]; }} {};\n",
                  word == 16 ? "uint4" : opencl_name(integer_type(word, false)), dtype.size() / word,
                  type_name(dtype, 1));
}

/// A vector whose lanes are `lane(0)`, `lane(1)` ...
std::string gather(DType dtype, int lanes, auto lane) {
    Lines items;
    for (int i = 0; i < lanes; ++i) items.push_back(lane(i));
    return lanes == 1 ? items[0] : format("({})({})", type_name(dtype, lanes), fmt::join(items, ", "));
}

int part_start(const Stream& stream, int lanes, int part) {
    return std::min(part * lanes, (lanes - 1) * (stream.period - 1));
}

/// What the lanes of a stream with a period come from, as `part<stream>_0` ... A strided walk loads the
/// vectors that cover them, but nothing past the last, which may end the buffer. A wrapped one has a pointer
/// for each of its first lanes; a later lane lies whole rows below one of those.
void add_parts(const Body& body, std::size_t s, int lanes, Lines& lines) {
    const Stream& stream = body.streams[s];
    const std::string scalar = type_name(stream.dtype, 1);
    for (int k = 0; k < stream.period; ++k) {
        if (stream.walk == Walk::strided) {
            const std::string place =
                format("p{0} + at{0} + (j) * {1} + {2}", s, stream.period, part_start(stream, lanes, k));
            lines.push_back(format("const {} part{}_{} = {};", type_name(stream.dtype, lanes), s, k,
                                   load_vector(stream.dtype, lanes, place)));
        } else {
            lines.push_back(
                format("LOCATE_LANE({0}, part{1}_{2}, p{1} + offset{1}, {2}, {3}, stride{1}_0, stride{1}_1)",
                       scalar, s, k, stream.period));
        }
    }
}

std::string from_parts(const Stream& stream, std::size_t s, int lanes) {
    return gather(stream.dtype, lanes, [&](int lane) {
        if (stream.walk == Walk::wrapped)
            return format("part{0}_{1}[{2} * stride{0}_0]", s, lane % stream.period, lane / stream.period);
        const int k = lane * stream.period / lanes;
        return format("part{}_{}{}", s, k,
                      lane_of(stream.dtype, lane * stream.period - part_start(stream, lanes, k)));
    });
}

std::string read_code(const Body& body, std::size_t s, int lanes) {
    const Stream& stream = body.streams[s];
    if (lanes > 1 && stream.period != 0) return from_parts(stream, s, lanes);
    const std::string scalar = type_name(stream.dtype, 1);
    const auto item = [&](const std::string& place) {
        if (stream.quad_turn != nullptr)
            return format("OF_QUAD({}, p{}, {}, {})", scalar, s, place, stream.quad_turn);
        return stream.in_memory() ? format("p{}[{}]", s, place) : format("({})({})", scalar, place);
    };
    const auto along = [&](int lane) { return item(place_of_lane(body, s, lane)); };
    switch (stream.walk) {
        case Walk::strided:
            if (lanes == 1 || !stream.in_memory()) return gather(stream.dtype, lanes, along);
            return format("(BEFORE_GATHER(&{}, stride{}_{}), {})", along(0), s, body.vector_axis,
                          gather(stream.dtype, lanes, along));
        case Walk::staged:
            return gather(stream.dtype, lanes,
                          [&](int lane) { return format("tile{}[(j) + {}][y]", s, lane); });
        case Walk::cyclic:
            return lanes == 1 ? format("cycle{}[column]", s)
                              : load_private(stream.dtype, lanes, format("cycle{} + column", s));
        case Walk::wrapped: return gather(stream.dtype, lanes, along);
        default: break;
    }
    if (lanes == 1) return along(0);
    if (stream.walk == Walk::fixed) return splat(stream.dtype, lanes, along(0));
    if (stream.in_memory()) return load_vector(stream.dtype, lanes, format("p{0} + at{0} + (j)", s));
    return format("{} + {}", along(0),
                  gather(stream.dtype, lanes, [](int lane) { return std::to_string(lane); }));
}

/// The type that a map works in.
DType working_type(const Body& body, const Step& step) {
    return body.steps[step.operands[step.arity - 1]].dtype;
}

std::string step_code(const Body& body, std::size_t index, int lanes) {
    const Step& step = body.steps[index];
    const std::string type = type_name(step.dtype, lanes);
    Lines operands;
    for (std::size_t i = 0; i < step.arity; ++i) operands.push_back(format("v{}", step.operands[i]));
    switch (step.kind) {
        case NodeKind::reduce:
            return format("reduced{}",
                          std::ranges::count_if(std::span(body.steps).first(index), &Step::is_row_reduction));
        case NodeKind::constant: return splat(step.dtype, lanes, format("c{}", index));
        case NodeKind::map: return operation_code(*step.map(), working_type(body, step), lanes, operands);
        case NodeKind::function:
            return format("{}({})", wrapper_name(*step.function(), lanes), fmt::join(operands, ", "));
        case NodeKind::cast: return cast_code(working_type(body, step), step.dtype, operands[0], lanes);
        default: break;
    }
    const StepId s = step.operands[0];
    const std::string read = step.kind == NodeKind::lookup ? lookup_code(body, step, lanes)
                             : body.streams[s].is_held     ? format("held{}[k]", s)
                                                           : read_code(body, s, lanes);
    // A user's kernel may have left any byte in a bool.
    return step.dtype == ScalarType::boolean ? format("min({}, ({})1)", read, type) : read;
}

void add_step(const Body& body, StepId id, int lanes, Lines& lines) {
    const Step& step = body.steps[id];
    if (step.reads() && body.streams[step.operands[0]].is_table()) return;
    if (step.reads() && lanes > 1 && !body.streams[step.operands[0]].is_held)
        add_parts(body, step.operands[0], lanes, lines);
    lines.push_back(
        format("const {} v{} = {};", type_name(step.dtype, lanes), id, step_code(body, id, lanes)));
}

/// Within it, `k` counts the turns, and each stream's place moves on.
Lines inner_loop(const Body& body, StepId id, int lanes) {
    const Step& last = body.steps[id];
    std::set<StepId> steps;
    for (std::vector<StepId> open(last.inputs().begin(), last.inputs().end()); !open.empty();) {
        const StepId each = open.back();
        open.pop_back();
        if (steps.insert(each).second) std::ranges::copy(body.steps[each].inputs(), std::back_inserter(open));
    }
    Lines before{format("{} v{};", type_name(last.dtype, lanes), id), "{"};
    Lines within;
    for (const StepId each : steps) {
        if (const StepId s = body.steps[each].operands[0]; body.steps[each].reads()) {
            before.push_back(format("const long from{0} = at{0};", s));
            within.push_back(format("const long at{0} = from{0} + k * inner{0};", s));
        }
        add_step(body, each, lanes, within);
    }
    for (std::size_t i = 0; i < last.arity; ++i)
        within.push_back(format("leaves[turn].part{} = v{};", i, last.operands[i]));

    const Cells cells = Cells::of(body, {&id, 1});
    const std::string_view kind = lanes == 1 ? "item" : "vector";
    const std::uint32_t turns = body.turns_in_code(last.inner_length);
    const std::uint64_t blocks = divide_up(last.inner_length, turns);
    const std::string nothing = format("{}_no_{}()", cells.name(), kind);
    const std::string tree = format("{}, inner_total, {}U, {}, {}", nothing, blocks, turns,
                                    blocks == 1 || cells.keeps_order() ? std::bit_width(blocks) : 0);
    return before +
           Lines{format("BEGIN_TREE({}_{}, {})", cells.name(), kind, tree),
                 format("FOR_TURNS({0}) {{ const int k = block * {0} + turn;", turns),
                 format("leaves[turn] = {};", nothing), format("if (k < {}) {{", last.inner_length)} +
           within +
           Lines{"}}", format("END_TREE({}_combine_{}s, {})", cells.name(), kind, tree),
                 format("const long divisor = {};", last.inner_length),
                 format("v{} = {};", id, cells.result(0, "inner_total", lanes)), "}"};
}

}  // namespace

std::string define(std::string_view name, const Lines& lines) {
    return format("#define {} \\\n    {}\n", name, fmt::join(lines, " \\\n    "));
}

std::string operation_code(const MapFunction& operation, DType dtype, int lanes, const Lines& operands) {
    const std::string type = type_name(dtype, lanes);
    if (!dtype.is_number())
        return format("{} ? {} : {}", operands[0], operands[1], operands[2]);  // only `where`
    if (runs_as_float(operation, dtype)) {
        Lines floats;
        for (const std::string& half : operands)
            floats.push_back(cast_code(dtype, ScalarType::float32, half, lanes));
        const std::string code = operation_code(operation, ScalarType::float32, lanes, floats);
        return operation.rule == TypeRule::comparison ? code
                                                      : cast_code(ScalarType::float32, dtype, code, lanes);
    }
    const bool wraps = dtype.is_integer() && operation.helper.empty() && operation.fault == nullptr &&
                       (operation.rule == TypeRule::common || operation.rule == TypeRule::counted);
    const bool is_short = dtype.size() == 2;
    const auto operand = [&](std::size_t i) {
        if (i >= operands.size() || !wraps) return i < operands.size() ? operands[i] : "";
        if (is_short) return format("convert_{}({})", opencl_name(ScalarType::uint32, lanes), operands[i]);
        // Narrow scalars would be promoted to int, whose overflow is undefined.
        if (lanes == 1) return format("({}){}", dtype.size() == 8 ? "ulong" : "uint", operands[i]);
        return format("as_{}({})", integer_name(dtype, false, lanes), operands[i]);
    };
    fmt::dynamic_format_arg_store<fmt::format_context> names;
    for (std::size_t i = 0; i < 3; ++i) names.push_back(operand(i));
    const auto name = [&](const std::string& key, const std::string& text) {
        names.push_back(fmt::arg(key.c_str(), text));
    };
    name("T", type);
    name("mask", integer_name(part_type(dtype.scalar()), true, lanes));
    name("f", helper_name(operation.name, dtype, lanes));
    name("row", std::to_string(&operation - map_functions().data()));
    for (const MapFunction* callee : operation.callees)
        name(std::string(callee->name), helper_name(callee->name, dtype, lanes));
    std::string code = fmt::vformat(operation.code(dtype), names);
    if (operation.rule == TypeRule::comparison) return as_bool(code, lanes);
    if (!wraps) return code;
    if (is_short)
        return format("as_{}(convert_{}(keep_wide({}, {})))", type, integer_name(dtype, false, lanes), lanes,
                      code);
    return lanes == 1 ? format("({})({})", type, code) : format("as_{}({})", type, code);
}

std::string declarations(const Body& body, const Extras& extras) {
    std::vector<const UserFunction*> functions;
    if (extras.function != nullptr) functions.push_back(extras.function);
    std::set<std::string> first;
    Helpers helpers;
    Extras all = extras;
    std::set<std::string> cells;
    const auto add_cells = [&](const Body& of, std::span<const StepId> reductions) {
        const Cells own = Cells::of(of, reductions);
        own.add_functions_to(all);
        cells.insert(own.definitions() + own.padding());
    };
    for (const std::vector<StepId>& reductions : extras.trees) add_cells(body, reductions);
    for (const Body* each : {&body, extras.second_body}) {
        for (StepId id = 0; each != nullptr && id < each->steps.size(); ++id) {
            const Step& step = each->steps[id];
            if (!step.dtype.is_number()) first.insert(declare_bytes(step.dtype));
            helpers.add_type(step.dtype, each->lanes);
            if (step.kind == NodeKind::cast)
                helpers.add_cast(working_type(*each, step), step.dtype, each->lanes);
            if (step.map() != nullptr)
                helpers.add_function(*step.map(), working_type(*each, step), each->lanes);
            if (step.may_fault()) first.emplace(embedded("codegen/fault.cl"));
            if (step.function() != nullptr) functions.push_back(step.function());
            if (step.is_inner_reduction()) add_cells(*each, {&id, 1});
        }
    }
    for (const auto& [function, dtype, lanes] : all.operations) helpers.add_function(*function, dtype, lanes);
    for (const UserFunction* function : functions) helpers.add_types_of(*function, body.lanes);
    return format("{}{}{}{}{}#define WIDTH {}\n", fmt::join(first, ""), helpers.text(),
                  function_definitions(functions, body.lanes),
                  cells.empty() ? "" : embedded("codegen/tree.cl"), fmt::join(cells, ""), body.lanes);
}

std::string parameters(const Body& body, bool restricts) {
    std::string text = "const ulong count";
    for (int axis = 1; axis < body.rank; ++axis) text += format(", const ulong extent{}", axis);
    for (std::size_t s = 0; s < body.streams.size(); ++s) {
        const Stream& stream = body.streams[s];
        if (stream.in_memory() && stream.buffer_from < 0) {
            text += format(", global {}{}* {}p{}", stream.role == Stream::Role::output ? "" : "const ",
                           type_name(stream.dtype, 1), restricts ? "restrict " : "", s);
        }
        text += format(", const long offset{}", s);
        body.for_strides(stream, [&](int axis, std::int64_t stride) {
            if (body.passes(stream, stride)) text += format(", const long {}", stride_name(s, axis));
        });
    }
    for (std::size_t i = 0; i < body.steps.size(); ++i) {
        const Step& step = body.steps[i];
        if (step.kind == NodeKind::constant) text += format(", const {} c{}", type_name(step.dtype, 1), i);
    }
    return body.may_fault() ? text + ", global int* fault" : text;
}

Lines aliases(const Body& body) {
    Lines lines;
    for (std::size_t s = 0; s < body.streams.size(); ++s) {
        const Stream& stream = body.streams[s];
        if (stream.buffer_from >= 0)
            lines.push_back(format("global const {}* const p{} = p{};", type_name(stream.dtype, 1), s,
                                   stream.buffer_from));
        body.for_strides(stream, [&](int axis, std::int64_t stride) {
            if (body.passes(stream, stride)) return;
            lines.push_back(format(
                "const long {} = {};", stride_name(s, axis),
                stream.strides_from >= 0 ? stride_name(stream.strides_from, axis) : std::to_string(stride)));
        });
    }
    return lines;
}

void list_parameters(const Body& body, std::string_view suffix, Lines& declared, Lines& names) {
    const std::string all = parameters(body);
    for (const std::string_view parameter : split(all, ",")) {
        declared.push_back(format("{}{}", trim(parameter), suffix));
        names.push_back(format("{}{}", split(parameter, " ").back(), suffix));
    }
}

std::string stride_name(std::size_t stream, int axis) {
    if (axis < -1) return format("indexed{}_{}", stream, -2 - axis);
    return axis < 0 ? format("inner{}", stream) : format("stride{}_{}", stream, axis);
}

std::string advance(const Body& body, std::size_t stream, int axis, std::string_view items) {
    if (body.takes_stride(body.streams[stream], axis))
        return format(" + {} * stride{}_{}", items, stream, axis);
    return body.streams[stream].walk == Walk::unit ? format(" + {}", items) : "";
}

std::string place_of_lane(const Body& body, std::size_t stream, int lane) {
    if (body.streams[stream].walk == Walk::wrapped) {
        return format("first{}{}", stream, lane == 0 ? "" : format(" + ahead{}.s{:x}", stream, lane));
    }
    return format("at{}{}", stream,
                  advance(body, stream, body.vector_axis, lane == 0 ? "(j)" : format("((j) + {})", lane)));
}

Lines locate_streams(const Body& body, int first, int end, std::string_view from, std::string_view to) {
    const std::string_view index = body.rank > 1 && body.has_narrow_index() ? "uint" : "ulong";
    Lines lines{format("{} rest{} = index;", index, first)};
    for (int axis = end - 1; axis > first; --axis) {
        lines.push_back(format("const long i{0} = rest{2} % ({1})extent{0}; rest{2} /= ({1})extent{0};", axis,
                               index, first));
    }
    if (first < end) lines.push_back(format("const long i{0} = rest{0};", first));
    for (std::size_t s = 0; s < body.streams.size(); ++s) {
        std::string place = format("{}{}", from, s);
        for (int axis = first; axis < end; ++axis) place += advance(body, s, axis, format("i{}", axis));
        lines.push_back(format("const long {}{} = {};", to, s, place));
    }
    return lines;
}

Lines compute_step(const Body& body, StepId id, int lanes) {
    if (body.steps[id].is_inner_reduction()) return inner_loop(body, id, lanes);
    Lines lines;
    add_step(body, id, lanes, lines);
    return lines;
}

Lines compute_steps(const Body& body, int lanes) {
    Lines lines;
    for (StepId id = 0; id < body.step_count(); ++id) {
        if (!body.steps[id].is_in_inner_loop()) lines += compute_step(body, id, lanes);
    }
    return lines;
}

Lines hold_inner_streams(const Body& body) {
    Lines lines;
    for (std::size_t s = 0; s < body.streams.size(); ++s) {
        const Stream& stream = body.streams[s];
        if (!stream.is_held) continue;
        lines.push_back(
            format("{} held{}[{}];", type_name(stream.dtype, body.lanes), s, stream.inner_length));
        lines.push_back(
            format("_Pragma(\"unroll {}\") for (int k = 0; k < {}; ++k) {{",
                   stream.inner_length == body.turns_in_code(stream.inner_length) ? stream.inner_length : 1,
                   stream.inner_length));
        lines.push_back(format("const long at{0} = base{0} + k * inner{0};", s));
        if (body.lanes > 1) add_parts(body, s, body.lanes, lines);
        lines.push_back(format("held{}[k] = {}; }}", s, read_code(body, s, body.lanes)));
    }
    return lines;
}

Lines store_results(const Body& body, int lanes, std::string_view store_macro) {
    Lines lines;
    for (std::size_t s = 0; s < body.results.size(); ++s) {
        const std::string place = format("p{0} + at{0}{1}", s, advance(body, s, body.vector_axis, "(j)"));
        lines.push_back(lanes == 1 ? format("*({}) = v{};", place, body.results[s])
                                   : store_vector(store_macro, body.streams[s].dtype, lanes,
                                                  format("v{}", body.results[s]), place));
    }
    return lines;
}

}  // namespace clave::detail
