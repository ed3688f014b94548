#include "expr/codegen.hpp"

#include "core/embedded.hpp"
#include "core/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace clave::detail {
namespace {

using fmt::format;

std::string type_name(DType dtype, int lanes) {
    return dtype.is_number() ? opencl_name(dtype.scalar(), lanes) : "item";
}

std::string unsigned_name(DType dtype, int lanes) {
    return opencl_name(integer_type(dtype.size(), false), lanes);
}

/// Vectors and structs are only ever copied, so any type of their size will do.
std::string declare_item(DType dtype) {
    if (dtype.is_number()) return {};
    std::size_t word = 16;
    while (dtype.size() % word != 0) word /= 2;
    return format("typedef struct {{ {} words[{}]; }} item;\n",
                  word == 16 ? "uint4" : opencl_name(integer_type(word, false)), dtype.size() / word);
}

std::string instantiate_helper(std::string_view file, DType dtype, int lanes) {
    const std::string type = type_name(dtype, lanes);
    const std::pair<std::string_view, std::string> macros[] = {
        {"TYPE", type},
        {"SCALAR", type_name(dtype, 1)},
        {"UNSIGNED", unsigned_name(dtype, lanes)},
        {"LANES", std::to_string(lanes)},
        {"BITS", std::to_string(8 * dtype.size())},
        {"IS_FLOAT", dtype.is_float() ? "1" : "0"},
        {"IS_SIGNED", dtype.is_signed() ? "1" : "0"},
        {"NAME(function)", format("clave_##function##_{}", type)}};
    std::string text;
    for (const auto& [name, value] : macros) text += format("#define {} {}\n", name, value);
    text += embedded(file);
    for (const auto& [name, value] : macros) text += format("#undef {}\n", name.substr(0, name.find('(')));
    return text;
}

std::string helpers(const Plan& plan) {
    std::set<std::string> texts;
    for (const Step& step : plan.steps) {
        const Operation* operation = step.node->operation;
        if (operation == nullptr || operation->helper.empty()) continue;
        for (const int lanes : {1, plan.lanes}) {
            texts.insert(instantiate_helper(operation->helper, step.node->dtype, lanes));
        }
    }
    return format("{}", fmt::join(texts, ""));
}

std::string parameters(const Plan& plan) {
    std::string text = "const ulong count";
    for (int axis = 1; axis < plan.rank; ++axis) text += format(", const ulong extent{}", axis);
    for (std::size_t s = 0; s < plan.streams.size(); ++s) {
        const Stream& stream = plan.streams[s];
        if (stream.in_memory()) {
            text += format(", global {}{}* p{}", s == 0 ? "" : "const ", type_name(stream.dtype, 1), s);
        }
        text += format(", const long offset{}", s);
        for (int axis = 0; axis < plan.stride_count(stream); ++axis) {
            text += format(", const long stride{}_{}", s, axis);
        }
    }
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        const Node& node = *plan.steps[i].node;
        if (node.kind == NodeKind::constant) text += format(", const {} c{}", type_name(node.dtype, 1), i);
    }
    return text;
}

/// The term that moves stream `s` by `items` along the innermost axis.
std::string advance(const Plan& plan, std::size_t s, std::string_view items) {
    switch (plan.streams[s].walk) {
        case Walk::unit: return format(" + {}", items);
        case Walk::strided: return format(" + {} * stride{}_{}", items, s, plan.rank - 1);
        default: return {};
    }
}

/// Statements that turn a row-major `index` into each stream's place, `at0` ..., and `row_left`.
std::vector<std::string> locate_streams(const Plan& plan) {
    const std::string_view index = plan.has_narrow_index() ? "uint" : "ulong";
    std::vector<std::string> lines{format("{} rest = index;", index)};
    for (int axis = plan.rank - 1; axis > 0; --axis) {
        lines.push_back(
            format("const long i{0} = rest % ({1})extent{0}; rest /= ({1})extent{0};", axis, index));
    }
    const int inner = plan.rank - 1;
    lines.emplace_back("const long i0 = rest;");
    lines.push_back(
        format("const long row_left = {} - i{};", inner == 0 ? "count" : format("extent{}", inner), inner));
    for (std::size_t s = 0; s < plan.streams.size(); ++s) {
        std::string place = format("offset{}", s);
        for (int axis = 0; axis < inner; ++axis) place += format(" + i{0} * stride{1}_{0}", axis, s);
        lines.push_back(format("const long at{} = {}{};", s, place, advance(plan, s, format("i{}", inner))));
    }
    return lines;
}

std::string leaf_code(const Plan& plan, std::size_t s, int lanes) {
    const Stream& stream = plan.streams[s];
    const std::string scalar = type_name(stream.dtype, 1);
    const std::string type = type_name(stream.dtype, lanes);
    const std::string place = format("at{}{}", s, advance(plan, s, "(j)"));
    const bool spread = lanes == 1 || stream.walk == Walk::fixed;
    if (!stream.in_memory()) {
        std::string code = format("({})({})({})", type, scalar, place);
        for (int lane = 0; !spread && lane < lanes; ++lane) {
            code += lane == 0 ? format(" + ({})(0", type) : format(", {}", lane);
        }
        return spread ? code : code + ")";
    }
    if (!stream.dtype.is_number()) return format("p{}[{}]", s, place);
    const std::string load =
        spread ? format("({})p{}[{}]", type, s, place) : format("LOAD({}, p{} + {})", scalar, s, place);
    // A user's kernel may have left any byte in a bool.
    return stream.dtype == ScalarType::boolean ? format("min({}, ({})1)", load, type) : load;
}

std::string cast_code(DType from, DType to, std::uint8_t operand, int lanes) {
    const std::string type = type_name(to, lanes);
    if (to == ScalarType::boolean) {
        // A true comparison is 1 for scalars and -1 for vectors.
        return format("convert_{0}(v{1} != ({2})0) & ({0})1", type, operand, type_name(from, lanes));
    }
    if (from.is_float() && to.is_integer()) {
        // Drivers do not all give the 0 for NaN that OpenCL asks of a saturating conversion.
        return format("convert_{0}_sat(v{1} == v{1} ? v{1} : ({2})0)", type, operand, type_name(from, lanes));
    }
    return format("convert_{}(v{})", type, operand);
}

std::string call_code(const Step& step, int lanes) {
    const Operation& operation = *step.node->operation;
    const DType dtype = step.node->dtype;
    const std::string type = type_name(dtype, lanes);
    const bool wraps = dtype.is_integer() && operation.helper.empty();
    const auto operand = [&](std::size_t i) {
        if (!wraps) return format("v{}", step.operands[i]);
        // Narrow scalars would be promoted to int, whose overflow is undefined.
        if (lanes == 1) return format("({})v{}", dtype.size() == 8 ? "ulong" : "uint", step.operands[i]);
        return format("as_{}(v{})", unsigned_name(dtype, lanes), step.operands[i]);
    };
    std::string code = format(fmt::runtime(operation.code(dtype)), operand(0), operand(1), operand(2),
                              fmt::arg("f", format("clave_{}_{}", operation.name, type)));
    if (!wraps) return code;
    return lanes == 1 ? format("({})({})", type, code) : format("as_{}({})", type, code);
}

/// Statements that compute and store `lanes` items, `j` past the located one.
std::vector<std::string> body(const Plan& plan, int lanes) {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        const Step& step = plan.steps[i];
        const Node& node = *step.node;
        const std::string type = type_name(node.dtype, lanes);
        std::string code;
        switch (node.kind) {
            case NodeKind::constant: code = format("({})c{}", type, i); break;
            case NodeKind::call: code = call_code(step, lanes); break;
            case NodeKind::cast:
                code = cast_code(node.operands[0]->dtype, node.dtype, step.operands[0], lanes);
                break;
            default: code = leaf_code(plan, step.operands[0], lanes);
        }
        lines.push_back(format("const {} v{} = {};", type, i, code));
    }
    const std::string place = format("p0 + at0{}", advance(plan, 0, "(j)"));
    const std::size_t result = plan.steps.size() - 1;
    lines.push_back(lanes == 1 ? format("*({}) = v{};", place, result)
                               : format("STORE(v{}, (global {}*)({}));", result,
                                        type_name(plan.streams[0].dtype, lanes), place));
    return lines;
}

std::string define(std::string_view name, const std::vector<std::string>& lines) {
    return format("#define {} \\\n    {}\n", name, fmt::join(lines, " \\\n    "));
}

}  // namespace

std::string generate_source(const Plan& plan) {
    return declare_item(plan.streams[0].dtype) + helpers(plan) +
           format(
               "#define WIDTH {}\n#define PER_GROUP {}\n#define BYPASS_CACHE {:d}\n#define PARAMETERS {}\n",
               plan.lanes, plan.per_group, plan.bypasses_cache, parameters(plan)) +
           define("LOCATE(index)", locate_streams(plan)) + define("ONE_ITEM(j)", body(plan, 1)) +
           define("ONE_VECTOR(j)", body(plan, plan.lanes)) +
           std::string(embedded(plan.gpu_shape ? "expr/elementwise_gpu.cl" : "expr/elementwise_cpu.cl"));
}

}  // namespace clave::detail
