#include "ops/reduce/plan.hpp"

#include "codegen/cells.hpp"
#include "core/embedded.hpp"

#include <fmt/format.h>

#include <set>

namespace clave::detail {
namespace {

using fmt::format;

std::vector<DType> types_of_parts(const ReducePlan& plan) {
    std::vector<DType> types;
    types.reserve(plan.results.size());
    for (const StepId part : plan.results) types.push_back(plan.steps[part].dtype);
    return types;
}

class Generator {
public:
    Generator(const ReducePlan& plan, const Reducers& reducers, const Body* epilogue)
        : plan_(plan),
          reducers_(reducers),
          epilogue_(epilogue),
          cells_(reducers.all(), types_of_parts(plan), plan.lanes, "clave") {}

    std::string source() const {
        Extras extras{{}, reducers_.first().function.get(), epilogue_};
        cells_.add_functions_to(extras);
        const int last = plan_.rank - 1;
        Lines locate_item = locate_streams(plan_, plan_.kept_rank, plan_.rank, "base", "at");
        locate_item.push_back(format("const long row_left = extent{0} - i{0};", last));
        const std::string_view shape = plan_.gpu_shape ? "gpu" : "cpu";

        return declarations(plan_, extras) + cells_.definitions() +
               define("SET_LANE(into, lane, from)",
                      cells_.for_parts(plan_.lanes == 1 ? "into.{0} = from.{0};"
                                                        : "(({2}*)&into.{0})[lane] = from.{0};")) +
               format(
                   "#define ACROSS {:d}\n#define KEEPS_ORDER {:d}\n#define GROUP {}\n#define ROOM "
                   "{}\n#define BYPASS_CACHE 0\n",
                   plan_.across, reducers_.keeps_order, plan_.group_size, plan_.room) +
               format("#define INTERLEAVED {:d}\n#define DEPTH {}\n", plan_.interleaved, plan_.depth) +
               format("#define ONE_ROW {:d}\n#define COLUMNS {}\n#define PARAMETERS {}\n",
                      last == plan_.kept_rank,
                      plan_.kept_rank == 1 ? "outputs" : format("extent{}", plan_.kept_rank - 1),
                      all_parameters()) +
               define("ALIASES", aliases(plan_)) +
               define("LOCATE_OUTPUT(index)", locate_streams(plan_, 0, plan_.kept_rank, "offset", "base")) +
               define("LOCATE_ITEM(index)", locate_item) + define("READ_ITEM(into, j)", read(1)) +
               define("READ_VECTOR(into, j)", read(plan_.lanes)) + define("WRITE_ITEM(from, at)", write(1)) +
               define("WRITE_VECTOR(from, at)", write(plan_.lanes)) +
               format("{}{}{}", embedded(format("codegen/access_{}.cl", shape)), epilogue_functions(),
                      embedded(format("ops/reduce/reduce_{}.cl", shape)));
    }

private:
    /// The texts that `line` gives for each reduction's number and its result's type.
    Lines for_results(int lanes, const auto& line) const {
        Lines lines;
        for (const Reducer* reducer : reducers_.all())
            lines.push_back(line(lines.size(), type_name(reducer->result, lanes)));
        return lines;
    }

    std::string all_parameters() const {
        Lines outputs;
        Lines names;
        if (epilogue_ != nullptr) {
            list_parameters(*epilogue_, "_after", outputs, names);
            if (reducers_.has_mean) outputs.emplace_back("const long divisor");
        } else {
            outputs = cells_.for_parts("global {2}* out_{0}");
        }
        return format(
            "{}, const ulong outputs, const ulong length, const ulong segment_length, const ulong segments, "
            "const uint share, {}",
            parameters(plan_), fmt::join(outputs, ", "));
    }

    /// `clave_finish1`, and the same for a vector if the epilogue has lanes, take the reduced values at an
    /// output.
    std::string epilogue_functions() const {
        if (epilogue_ == nullptr) return {};
        std::string text;
        for (const int lanes : std::set{1, epilogue_->lanes}) {
            const Lines values = for_results(lanes, [](std::size_t i, const std::string& type) {
                return format("const {} reduced{}", type, i);
            });
            const Lines lines =
                aliases(*epilogue_) + locate_streams(*epilogue_, 0, epilogue_->rank, "offset", "at") +
                compute_steps(*epilogue_, lanes) + store_results(*epilogue_, lanes, "STORE_ANYWHERE");
            text += format(
                "ALWAYS_INLINE void clave_finish{}({}, const ulong index, {}) {{\n    const int j = 0;\n    "
                "{}\n}}\n",
                lanes, parameters(*epilogue_), fmt::join(values, ", "), fmt::join(lines, "\n    "));
        }
        return text;
    }

    Lines read(int lanes) const {
        Lines lines = Lines{"{"} + compute_steps(plan_, lanes);
        for (std::size_t i = 0; i < plan_.results.size(); ++i)
            lines.push_back(format("into.part{} = v{};", i, plan_.results[i]));
        return lines + Lines{"}"};
    }

    Lines write(int lanes) const {
        if (epilogue_ == nullptr && lanes == 1) return cells_.for_parts("out_{0}[at] = from.{0};");
        if (epilogue_ == nullptr) {
            return cells_.for_parts([&](const std::string& part, DType dtype) {
                return store_vector("STORE_ANYWHERE", dtype, lanes, "from." + part,
                                    format("out_{} + (at)", part));
            });
        }
        Lines declared;
        Lines names;
        list_parameters(*epilogue_, "_after", declared, names);
        const std::string arguments = format("{}", fmt::join(names, ", "));
        const Lines results = for_results(lanes, [&](std::size_t i, const std::string& /*type*/) {
            return cells_.result(i, "from", lanes);
        });
        if (lanes == 1 || epilogue_->lanes == lanes)
            return {format("clave_finish{}({}, at, {});", lanes, arguments, fmt::join(results, ", "))};
        const Lines unions = for_results(1, [&](std::size_t i, const std::string& type) {
            return format("union {{ {0}{1} all; {0} each[WIDTH]; }} done{2}; done{2}.all = {3};", type, lanes,
                          i, results[i]);
        });
        const Lines items = for_results(
            1, [](std::size_t i, const std::string& /*type*/) { return format("done{}.each[lane]", i); });
        return Lines{"{"} + unions +
               Lines{format("_Pragma(\"unroll 1\") for (int lane = 0; lane < WIDTH; ++lane) "
                            "clave_finish1({}, (at) + lane, {}); }}",
                            arguments, fmt::join(items, ", "))};
    }

    const ReducePlan& plan_;
    const Reducers& reducers_;
    const Body* epilogue_;
    Cells cells_;
};

}  // namespace

std::string reduction_source(const ReducePlan& plan, const Reducers& reducers, const Body* epilogue) {
    return Generator(plan, reducers, epilogue).source();
}

}  // namespace clave::detail
