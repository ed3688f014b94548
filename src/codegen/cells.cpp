#include "codegen/cells.hpp"

#include "graph/user_function.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::detail {
namespace {

using fmt::format;

/// Rusticl needs its first statement; see the prelude.
std::string cell_function(std::string_view type, std::string_view signature, const Lines& lines) {
    return format("ALWAYS_INLINE {} {} {{\n    clave_keep_stores();\n    {}\n    return a;\n}}\n", type,
                  signature, fmt::join(lines, "\n    "));
}

std::string mean_code(DType sum_type, DType result_type, const std::string& sum, int lanes) {
    const std::string result = type_name(result_type, lanes);
    if (sum_type.is_complex())
        return format("unsign_zero({}, {}) / ({})divisor", result, sum,
                      type_name(part_type(sum_type.scalar()), 1));
    // A float would round an exact sum of integers, and so miss even the mean of equal items.
    if (sum_type.is_integer() && result_type == ScalarType::float32)
        return format("convert_{0}({1} / divisor) + convert_{0}({1} % divisor) / (float)divisor", result,
                      sum);
    const DType wide = sum_type.is_float() ? sum_type : result_type;
    return format("convert_{0}(unsign_zero({1}, convert_{1}({2})) / ({3})divisor)", result,
                  type_name(wide, lanes), sum, type_name(wide, 1));
}

/// Makes `a` the better of two complex numbers with their positions. `order` is `less` or `greater`.
std::string complex_choice(std::string_view order, DType dtype, DType position, std::size_t first,
                           int lanes) {
    const auto apply = [&](std::string_view name, DType type, const Lines& operands) {
        return operation_code(internal_function(name), type, lanes, operands);
    };
    const std::string a = format("a.part{}", first);
    const std::string b = format("b.part{}", first);
    const std::string at_a = format("a.part{}", first + 1);
    const std::string at_b = format("b.part{}", first + 1);
    return format(
        "{{ const {0} earlier = {1};\n"
        "    const {0} wins = ({2}) | ({3} & earlier) | ({4} & (({5} ^ ({0})1) | earlier));\n"
        "    {6} = {7};\n    {8} = {9}; }}",
        type_name(ScalarType::boolean, lanes), apply("less", position, {at_b, at_a}),
        apply(order, dtype, {b, a}), apply("equal", dtype, {b, a}), apply("isnan", dtype, {b}),
        apply("isnan", dtype, {a}), a, apply("where", dtype, {"wins", b, a}), at_a,
        apply("where", position, {"wins", at_b, at_a}));
}

}  // namespace

Cells::Cells(std::span<const Reducer* const> reducers, std::vector<DType> parts, int lanes, std::string name)
    : reducers_(reducers.begin(), reducers.end()),
      parts_(std::move(parts)),
      lanes_(lanes),
      name_(std::move(name)) {}

Cells Cells::of(const Body& body, std::span<const StepId> reductions) {
    std::vector<const Reducer*> reducers;
    std::vector<DType> parts;
    std::string name = "clave";
    for (const StepId id : reductions) {
        const Reducer& reducer = *reducers.emplace_back(&body.steps[id].reducer());
        name += format("_{}", reducer.operation != nullptr ? reducer.operation->name : reducer.name);
        for (const StepId part : body.steps[id].inputs()) {
            const DType dtype = parts.emplace_back(body.steps[part].dtype);
            name += dtype == ScalarType::boolean ? format("_bool{}", body.lanes)
                                                 : format("_{}", type_name(dtype, body.lanes));
        }
    }
    return {reducers, std::move(parts), body.lanes, name + "_cell"};
}

bool Cells::keeps_order() const { return std::ranges::any_of(reducers_, &Reducer::keeps_order); }

std::size_t Cells::first_part(std::size_t reduction) const {
    std::size_t part = 0;
    for (const Reducer* earlier : std::span(reducers_).first(reduction)) part += earlier->parts();
    return part;
}

void Cells::add_functions_to(Extras& extras) const {
    for (std::size_t i = 0; i < reducers_.size(); ++i) {
        const DType dtype = parts_[first_part(i)];
        if (reducers_[i]->operation != nullptr)
            extras.operations.push_back({reducers_[i]->operation, dtype, lanes_});
        if (reducers_[i]->kind == Reducer::Kind::norm)
            extras.operations.push_back({&internal_function("_norm"), dtype, lanes_});
    }
}

Lines Cells::for_parts(std::string_view text) const {
    return for_parts([&](const std::string& part, DType dtype) {
        return format(fmt::runtime(text), part, type_name(dtype, lanes_), type_name(dtype, 1));
    });
}

Lines Cells::for_parts(const std::function<std::string(const std::string&, DType)>& line) const {
    Lines lines;
    for (std::size_t i = 0; i < parts_.size(); ++i) lines.push_back(line(format("part{}", i), parts_[i]));
    return lines;
}

/// Statements that make `a` the combination of `a` and the later `b`.
Lines Cells::combination(std::size_t reduction, int lanes) const {
    const Reducer& reducer = *reducers_[reduction];
    const std::size_t first = first_part(reduction);
    if (reducer.function)
        return {format("a.part0 = {}(a.part0, b.part0);", wrapper_name(*reducer.function, lanes))};
    if (reducer.operation != nullptr) {
        Lines lines;
        for (std::size_t i = first; i < first + reducer.parts(); ++i) {
            const Lines operands{format("a.part{}", i), format("b.part{}", i)};
            lines.push_back(
                format("a.part{} = {};", i, operation_code(*reducer.operation, parts_[i], lanes, operands)));
        }
        return lines;
    }
    if (parts_[first].is_complex()) {
        return {complex_choice(reducer.kind == Reducer::Kind::argmax ? "greater" : "less", parts_[first],
                               parts_[first + 1], first, lanes)};
    }
    // Ties go by position, not by order, so that lanes may be combined in any.
    return {
        format("{{ const {0} earlier = convert_{0}(b.part{2} < a.part{2});\n"
               "    const {0} wins = (b.part{1} {3} a.part{1}) | ((b.part{1} == a.part{1}) & earlier) | "
               "((b.part{1} != b.part{1}) & "
               "((a.part{1} == a.part{1}) | earlier));\n"
               "    a.part{1} = wins ? b.part{1} : a.part{1};\n"
               "    a.part{2} = convert_{4}(wins) != ({4})0 ? b.part{2} : a.part{2}; }}",
               type_name(integer_type(parts_[first].size(), true), lanes), first, first + 1,
               reducer.kind == Reducer::Kind::argmax ? '>' : '<', type_name(parts_[first + 1], lanes))};
}

std::string Cells::definition(std::string_view kind, int lanes) const {
    const std::string type = format("{}_{}", name_, kind);
    // Rusticl 22.3 shares a parameter with the caller, who may be assigning the result to it.
    Lines lines{format("{} a = first, b = second;", type)};
    for (std::size_t i = 0; i < reducers_.size(); ++i) lines += combination(i, lanes);
    return format("typedef struct {{ {} }} {};\n",
                  fmt::join(for_parts(lanes == 1 ? "{2} {0};" : "{1} {0};"), " "), type) +
           cell_function(
               type, format("{0}_combine_{1}s(const {2} first, const {2} second)", name_, kind, type), lines);
}

std::string Cells::definitions() const {
    if (lanes_ == 1) {
        return definition("item", 1) +
               format(
                   "#define {0}_vector {0}_item\n#define {0}_combine_vectors {0}_combine_items\n"
                   "#define {0}_pair_up {0}_combine_items\n#define {0}_combine_lanes(cell) (cell)\n",
                   name_);
    }
    const std::string vector = name_ + "_vector";
    const auto unzip = [&](const std::string& part, DType dtype) {
        return format(
            "evens.{0} = ({1})(first.{0}{2}, second.{0}{2}); odds.{0} = ({1})(first.{0}{3}, second.{0}{3});",
            part, type_name(dtype, lanes_), every_other_lane(dtype, lanes_, 0),
            every_other_lane(dtype, lanes_, 1));
    };
    const auto first_lane = [](const std::string& part, DType dtype) {
        return format("a.{0} = lanes.{0}{1};", part, lane_of(dtype, 0));
    };
    return definition("item", 1) + definition("vector", lanes_) +
           cell_function(vector, format("{0}_pair_up(const {1} first, const {1} second)", name_, vector),
                         Lines{format("{} evens, odds;", vector)} + for_parts(unzip) +
                             Lines{format("const {} a = {}_combine_vectors(evens, odds);", vector, name_)}) +
           cell_function(name_ + "_item", format("{}_combine_lanes(const {} all)", name_, vector),
                         Lines{format("{} lanes = all;", vector),
                               format("_Pragma(\"unroll\") for (int left = {}; left > 1; left /= 2) lanes = "
                                      "{}_pair_up(lanes, lanes);",
                                      lanes_, name_),
                               format("{}_item a;", name_)} +
                             for_parts(first_lane));
}

std::string Cells::identity(std::size_t reduction, std::size_t part) const {
    const Reducer& reducer = *reducers_[reduction];
    const DType dtype = parts_[part];
    const std::string_view operation = reducer.operation != nullptr ? reducer.operation->name : "";
    // Only a negative zero leaves every sum as it is.
    if (operation == "add") return dtype.is_inexact() ? "-0.0f" : "0";
    if (operation == "multiply") return "1";
    if (operation == "_product") return "1, 0";
    const bool is_least =
        operation == "maximum" || (reducer.kind == Reducer::Kind::argmax && part == first_part(reduction));
    if (dtype.is_inexact()) return is_least ? "-INFINITY" : "INFINITY";
    const std::uint64_t most = dtype == ScalarType::boolean
                                   ? 1
                                   : UINT64_MAX >> (64 - 8 * dtype.size() + (dtype.is_signed() ? 1 : 0));
    if (dtype.is_signed()) return format("{}{}L", is_least ? "~" : "", most);
    return format("{}UL", is_least ? 0 : most);
}

std::string Cells::padding() const {
    const auto nothing = [&](std::string_view kind, int lanes) {
        Lines lines{format("{}_{} a;", name_, kind)};
        for (std::size_t i = 0; i < reducers_.size(); ++i) {
            for (std::size_t part = first_part(i); part < first_part(i + 1); ++part)
                lines.push_back(
                    format("a.part{} = {};", part,
                           splat(parts_[part], lanes,
                                 format("({})({})", type_name(parts_[part], 1), identity(i, part)))));
        }
        return cell_function(format("{}_{}", name_, kind), format("{}_no_{}(void)", name_, kind), lines);
    };
    std::string text = nothing("item", 1) + nothing("vector", lanes_);
    if (lanes_ == 1) return text;
    const auto move_down = [&](const std::string& part, DType dtype) {
        return format("{{ const {1} both[] = {{all.{0}, a.{0}}}; a.{0} = {2}; }}", part,
                      type_name(dtype, lanes_),
                      load_private(dtype, lanes_, format("(const {}*)both + count", type_name(dtype, 1))));
    };
    return text +
           cell_function(name_ + "_vector",
                         format("{0}_drop_lanes(const {0}_vector all, const uint count)", name_),
                         Lines{format("{0}_vector a = {0}_no_vector();", name_)} + for_parts(move_down));
}

std::string Cells::result(std::size_t reduction, std::string_view cell, int lanes) const {
    const Reducer& reducer = *reducers_[reduction];
    const std::size_t first = first_part(reduction);
    const auto part = [&](std::size_t i) { return format("{}.part{}", cell, first + i); };
    const std::string type = type_name(reducer.result, lanes);
    // NumPy's sum starts from +0, so it never gives -0.
    const bool is_sum = reducer.operation != nullptr && reducer.operation->name == "add";
    switch (reducer.kind) {
        case Reducer::Kind::plain: return is_sum ? format("unsign_zero({}, {})", type, part(0)) : part(0);
        case Reducer::Kind::mean: return mean_code(parts_[first], reducer.result, part(0), lanes);
        case Reducer::Kind::norm:
            return operation_code(internal_function("_norm"), parts_[first], lanes,
                                  {part(0), part(1), part(2)});
        default: return format("convert_{}({})", type, part(1));
    }
}

}  // namespace clave::detail
