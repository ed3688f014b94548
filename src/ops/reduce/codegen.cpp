#include "ops/reduce/plan.hpp"

#include "codegen/body_code.hpp"
#include "core/embedded.hpp"
#include "graph/user_function.hpp"

#include <fmt/format.h>

#include <set>

namespace clave::detail {
namespace {

using fmt::format;

class Generator {
public:
    Generator(const ReducePlan& plan, const Reducer& reducer, const Body* epilogue)
        : plan_(plan), reducer_(reducer), epilogue_(epilogue) {}

    std::string source() const {
        Extras extras{{}, reducer_.function.get(), epilogue_};
        if (reducer_.operation != nullptr) extras.operations.emplace_back(reducer_.operation, type(0));
        if (reducer_.kind == Reducer::Kind::norm)
            extras.operations.emplace_back(&internal_function("_norm"), type(0));
        const int last = plan_.rank - 1;
        Lines locate_item = locate_streams(plan_, plan_.kept_rank, plan_.rank, "base", "at");
        locate_item.push_back(format("const long row_left = extent{0} - i{0};", last));
        const std::string_view shape = plan_.gpu_shape ? "gpu" : "cpu";

        return declarations(plan_, extras) + cell("item", 1) + cell("vector", plan_.lanes) +
               lane_functions() +
               format(
                   "#define ACROSS {:d}\n#define KEEPS_ORDER {:d}\n#define GROUP {}\n#define ROOM "
                   "{}\n#define BYPASS_CACHE 0\n",
                   plan_.across, reducer_.keeps_order, plan_.group_size, plan_.room) +
               format("#define INTERLEAVED {:d}\n", plan_.interleaved) +
               format("#define ONE_ROW {:d}\n#define COLUMNS {}\n#define PARAMETERS {}\n",
                      last == plan_.kept_rank,
                      plan_.kept_rank == 1 ? "outputs" : format("extent{}", plan_.kept_rank - 1),
                      all_parameters()) +
               define("LOCATE_OUTPUT(index)", locate_streams(plan_, 0, plan_.kept_rank, "offset", "base")) +
               define("LOCATE_ITEM(index)", locate_item) + define("READ_ITEM(into, j)", read(1)) +
               define("READ_VECTOR(into, j)", read(plan_.lanes)) + define("WRITE_ITEM(from, at)", write(1)) +
               define("WRITE_VECTOR(from, at)", write(plan_.lanes)) +
               format("{}{}{}", embedded(format("codegen/access_{}.cl", shape)), epilogue_functions(),
                      embedded(format("ops/reduce/reduce_{}.cl", shape)));
    }

private:
    DType type(std::size_t part) const { return plan_.steps[plan_.results[part]].dtype; }

    /// The texts that `line` gives for each part's name and number.
    Lines for_parts(auto line) const {
        Lines lines;
        for (std::size_t i = 0; i < plan_.results.size(); ++i) lines.push_back(line(format("part{}", i), i));
        return lines;
    }

    std::string all_parameters() const {
        Lines outputs;
        Lines names;
        if (epilogue_ != nullptr) {
            list_parameters(*epilogue_, "_after", outputs, names);
            if (reducer_.kind == Reducer::Kind::mean) outputs.emplace_back("const long divisor");
        } else {
            outputs = for_parts([&](const std::string& part, std::size_t i) {
                return format("global {}* out_{}", type_name(type(i), 1), part);
            });
        }
        return format(
            "{}, const ulong outputs, const ulong length, const ulong segment_length, const ulong segments, "
            "const uint share, {}",
            parameters(plan_), fmt::join(outputs, ", "));
    }

    /// `clave_finish1`, and the same for a vector if the epilogue has lanes, take the reduced value at an
    /// output.
    std::string epilogue_functions() const {
        if (epilogue_ == nullptr) return {};
        std::string text;
        for (const int lanes : std::set{1, epilogue_->lanes}) {
            text += format(
                "ALWAYS_INLINE void clave_finish{}({}, const ulong index, const {} reduced) {{\n"
                "    const int j = 0;\n    {}\n    {}\n    {}\n}}\n",
                lanes, parameters(*epilogue_), type_name(reducer_.result, lanes),
                fmt::join(locate_streams(*epilogue_, 0, epilogue_->rank, "offset", "at"), "\n    "),
                fmt::join(compute_steps(*epilogue_, lanes), "\n    "),
                fmt::join(store_results(*epilogue_, lanes, "STORE_ANYWHERE"), "\n    "));
        }
        return text;
    }

    /// Statements that make `a` the combination of `a` and the later `b`.
    Lines combination(int lanes) const {
        if (reducer_.function)
            return {format("a.part0 = {}(a.part0, b.part0);", wrapper_name(*reducer_.function, lanes))};
        if (reducer_.operation != nullptr) {
            return for_parts([&](const std::string& part, std::size_t i) {
                return format(
                    "a.{} = {};", part,
                    operation_code(*reducer_.operation, type(i), lanes, {"a." + part, "b." + part}));
            });
        }
        // Ties go by position, not by order, so that lanes may be combined in any.
        const std::string mask = type_name(integer_type(type(0).size(), true), lanes);
        return {
            format("const {0} earlier = convert_{0}(b.part1 < a.part1);", mask),
            format("const {} wins = (b.part0 {} a.part0) | ((b.part0 == a.part0) & earlier) | ((b.part0 "
                   "!= b.part0) & ((a.part0 == a.part0) | earlier));",
                   mask, reducer_.kind == Reducer::Kind::argmax ? '>' : '<'),
            "a.part0 = wins ? b.part0 : a.part0;",
            format("a.part1 = convert_{0}(wins) != ({0})0 ? b.part1 : a.part1;", type_name(type(1), lanes))};
    }

    std::string cell(std::string_view name, int lanes) const {
        if (name == "vector" && lanes == 1)
            return "#define clave_vector clave_item\n#define clave_combine_vectors clave_combine_items\n";
        const Lines members = for_parts([&](const std::string& part, std::size_t i) {
            return format("{} {};", type_name(type(i), lanes), part);
        });
        // Rusticl 22.3 shares a parameter with the caller, who may be assigning the result to it.
        return format(
            "typedef struct {{ {1} }} clave_{0};\n"
            "ALWAYS_INLINE clave_{0} clave_combine_{0}s(const clave_{0} first, const clave_{0} second) {{\n"
            "    clave_keep_stores();\n    clave_{0} a = first, b = second;\n    {2}\n    return a;\n}}\n",
            name, fmt::join(members, " "), fmt::join(combination(lanes), "\n    "));
    }

    /// Macros that move lanes between cells.
    std::string lane_functions() const {
        const bool single = plan_.lanes == 1;
        const auto each = [&](std::string_view one_lane, std::string_view many) {
            return for_parts([&](const std::string& part, std::size_t i) {
                return format(fmt::runtime(single ? one_lane : many), part, type_name(type(i), plan_.lanes),
                              type_name(type(i), 1));
            });
        };
        return define("UNZIP(evens, odds, a, b)", each("evens.{0} = a.{0}; odds.{0} = b.{0};",
                                                       "evens.{0} = ({1})(a.{0}.even, b.{0}.even); odds.{0} "
                                                       "= ({1})(a.{0}.odd, b.{0}.odd);")) +
               define("FIRST_LANE(into, from)", each("into.{0} = from.{0};", "into.{0} = from.{0}.s0;")) +
               define("SET_LANE(into, lane, from)",
                      each("into.{0} = from.{0};", "(({2}*)&into.{0})[lane] = from.{0};")) +
               std::string(embedded("ops/reduce/lanes.cl"));
    }

    Lines read(int lanes) const {
        Lines lines = compute_steps(plan_, lanes);
        lines.insert(lines.begin(), "{");
        for (std::size_t i = 0; i < plan_.results.size(); ++i)
            lines.push_back(format("into.part{} = v{};", i, plan_.results[i]));
        lines.emplace_back("}");
        return lines;
    }

    std::string mean_code(int lanes) const {
        const std::string result = type_name(reducer_.result, lanes);
        // A float would round an exact sum of integers, and so miss even the mean of equal items.
        if (type(0).is_integer() && reducer_.result == ScalarType::float32) {
            return format(
                "convert_{0}(from.part0 / divisor) + convert_{0}(from.part0 % divisor) / (float)divisor",
                result);
        }
        const DType wide = type(0).is_float() ? type(0) : reducer_.result;
        return format("convert_{0}(unsign_zero({1}, convert_{1}(from.part0)) / ({2})divisor)", result,
                      type_name(wide, lanes), type_name(wide, 1));
    }

    std::string result_code(int lanes) const {
        const std::string result = type_name(reducer_.result, lanes);
        // NumPy's sum starts from +0, so it never gives -0.
        const bool is_sum = reducer_.operation != nullptr && reducer_.operation->name == "add";
        switch (reducer_.kind) {
            case Reducer::Kind::plain:
                return is_sum ? format("unsign_zero({}, from.part0)", result) : "from.part0";
            case Reducer::Kind::mean: return mean_code(lanes);
            case Reducer::Kind::norm:
                return operation_code(internal_function("_norm"), type(0), lanes,
                                      {"from.part0", "from.part1", "from.part2"});
            default: return format("convert_{}(from.part1)", result);
        }
    }

    Lines write(int lanes) const {
        if (epilogue_ == nullptr) {
            return for_parts([&](const std::string& part, std::size_t i) {
                if (lanes == 1) return format("out_{0}[at] = from.{0};", part);
                return format("STORE_ANYWHERE({0}, from.{1}, out_{1} + (at));", type_name(type(i), 1), part);
            });
        }
        Lines declared;
        Lines names;
        list_parameters(*epilogue_, "_after", declared, names);
        const std::string arguments = format("{}", fmt::join(names, ", "));
        if (lanes == 1 || epilogue_->lanes == lanes)
            return {format("clave_finish{}({}, at, {});", lanes, arguments, result_code(lanes))};
        return {format("{{ union {{ {} all; {} each[WIDTH]; }} done;", type_name(reducer_.result, lanes),
                       type_name(reducer_.result, 1)),
                format("done.all = {};", result_code(lanes)),
                format("_Pragma(\"unroll 1\") for (int lane = 0; lane < WIDTH; ++lane) clave_finish1({}, "
                       "(at) + lane, "
                       "done.each[lane]); }}",
                       arguments)};
    }

    const ReducePlan& plan_;
    const Reducer& reducer_;
    const Body* epilogue_;
};

}  // namespace

std::string reduction_source(const ReducePlan& plan, const Reducer& reducer, const Body* epilogue) {
    return Generator(plan, reducer, epilogue).source();
}

}  // namespace clave::detail
