#include <clave/eval.hpp>

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/reduce/names.hpp"
#include "runtime/kernel_log.hpp"
#include "text/functions.hpp"
#include "text/indexing_functions.hpp"
#include "text/sparse_functions.hpp"
#include "text/syntax.hpp"
#include "types/types.hpp"

#include <limits>
#include <map>
#include <numbers>

namespace clave {
namespace detail {
namespace {

using Kind = Instruction::Kind;
using Names = std::map<std::string, Value, std::less<>>;

AnyExpr scalar_on(const Device& device, const Number& number) {
    const bool is_double = number.dtype() == ScalarType::float64;
    return make_expr(full_node(device, {}, is_double ? round_to(number, real_on(device)) : number));
}

Names bind_names(const std::vector<Binding>& bindings, const std::vector<SparseBinding>& sparse,
                 const EvalOptions& options) {
    Names names;
    const auto bind = [&names](const std::string& name, Value value) {
        if (!is_identifier(name)) {
            fail("'{}' cannot be a name: use letters, digits and _, and do not start with a digit",
                 excerpt(name));
        }
        if (!names.emplace(name, std::move(value)).second) fail("'{}' is given a value twice", name);
    };
    for (const auto& [name, value] : bindings) {
        const Node& node = *node_of(value, name);
        if (node.strength == Strength::weak) {
            bind(name, node.value);
        } else {
            // Text has its own rules, and no scalars but arrays of rank 0.
            bind(name, node.is_plain_number ? scalar_on(choose_device(bindings, sparse, options), node.value)
                                            : value.cast(node.dtype));
        }
    }
    for (const auto& [name, matrix] : sparse) bind(name, matrix);
    // A binding of one of these names wins.
    names.emplace("pi", Number(std::numbers::pi));
    names.emplace("e", Number(std::numbers::e));
    names.emplace("True", Number(true));
    names.emplace("False", Number(false));
    names.emplace("None", None());
    for (const auto& [name, dtype] : type_names()) names.emplace(name, dtype);
    for (const Reduction how : {Reduction::sum, Reduction::prod, Reduction::min, Reduction::max})
        names.emplace(reduction_names.at(static_cast<std::size_t>(how)), how);
    names.emplace("inf", Number(std::numeric_limits<double>::infinity()));
    names.emplace("nan", Number(std::numeric_limits<double>::quiet_NaN()));
    return names;
}

void require_bound(std::string_view name, const Names& names, const std::vector<Binding>& bindings) {
    if (names.contains(name)) return;
    std::vector<std::string> known;  // of names that are equally near, the user's own come first
    known.reserve(bindings.size() + names.size());
    for (const Binding& binding : bindings) known.push_back(binding.name);
    for (const auto& [each, value] : names) known.push_back(each);
    fail("'{}' has no value; the nearest name that has one is '{}'", excerpt(name),
         nearest_first(name, known).front());
}

Value execute(const Instruction& instruction, std::span<Value> taken, const Names& names,
              Functions& functions) {
    if (std::optional<Value> result = execute_sparse(instruction, taken, functions))
        return std::move(*result);
    if (instruction.kind == Kind::call && instruction.keywords.empty()) {
        if (std::optional<Value> exact = whole_arithmetic(instruction.name, taken)) return std::move(*exact);
    }
    for (Value& value : taken) round_if_huge(value);
    switch (instruction.kind) {
        case Kind::number: return instruction.number;
        case Kind::name: return names.find(instruction.name)->second;
        case Kind::call: return functions.call(instruction.name, taken, instruction.keywords);
        case Kind::list: return make_list(taken);
        case Kind::subscript: return index_into(taken[0], taken.subspan(1), functions);
        case Kind::slice: return make_slice(taken);
        case Kind::none: return None();
        default: return Ellipsis();
    }
}

/// Calls `action` for each instruction, and points at the one for which it is refused.
void for_each_instruction(std::string_view text, const std::vector<Instruction>& code, auto action) {
    for (const Instruction& instruction : code) {
        try {
            action(instruction);
        } catch (const UsageError& error) {
            fail_at(text, instruction.position, error.what());
        }
    }
}

}  // namespace

Device choose_device(const std::vector<Binding>& bindings, const std::vector<SparseBinding>& sparse,
                     const EvalOptions& options) {
    if (options.device) return options.device;
    if (!sparse.empty()) return sparse.front().value.device();
    for (const Binding& binding : bindings) {
        if (binding.value.device()) return binding.value.device();
    }
    return Device::best();
}

}  // namespace detail

AnyExpr detail::interpret(Executor& executor, std::string_view text, const std::vector<Binding>& bindings,
                          const std::vector<SparseBinding>& sparse, const EvalOptions& options) {
    if (!DType(options.real).is_float())
        fail("eval: the real type must be a float, not {}", DType(options.real));
    const std::vector<Instruction> code = parse_expression(text);
    const Names names = bind_names(bindings, sparse, options);
    for_each_instruction(text, code, [&](const Instruction& instruction) {
        if (instruction.kind == Kind::name) require_bound(instruction.name, names, bindings);
        if (instruction.kind == Kind::call) Functions::require_known(instruction.name);
    });

    const Device device = choose_device(bindings, sparse, options);
    const EvalLog log(options);
    Functions functions(executor, device, real_on(device, options.real), options.seed);
    std::vector<Value> stack;
    for_each_instruction(text, code, [&](const Instruction& instruction) {
        Value result = execute(instruction, std::span(stack).last(instruction.count), names, functions);
        stack.resize(stack.size() - instruction.count);
        stack.push_back(std::move(result));
    });
    round_if_huge(stack.back());
    if (auto* matrix = std::get_if<AnySparseMatrix>(&stack.back());
        matrix != nullptr && options.sparse_result != nullptr) {
        *options.sparse_result = *matrix;
        return AnyArray(device, matrix->dtype());
    }
    require_dense(stack.back());
    const auto* number = std::get_if<Number>(&stack.back());
    return number != nullptr ? AnyExpr(*number) : functions.to_rows(stack.back());
}

AnyExpr detail::on_device(const AnyExpr& value, const Device& device, const EvalOptions& options) {
    const Node& node = *node_of(value, "eval");
    return node.is_plain_number ? to_array(node.value, device, real_on(device, options.real)) : value;
}

AnyExpr eval_lazily(std::string_view text, const std::vector<Binding>& bindings,
                    const std::vector<SparseBinding>& sparse, const EvalOptions& options) {
    detail::Executor executor;
    return detail::interpret(executor, text, bindings, sparse, options);
}

AnyArray eval(std::string_view text, const std::vector<Binding>& bindings,
              const std::vector<SparseBinding>& sparse, const EvalOptions& options) {
    using namespace detail;
    const EvalLog log(options);
    AnyExpr value = eval_lazily(text, bindings, sparse, options);
    if (!value.device()) value = on_device(value, choose_device(bindings, sparse, options), options);
    return evaluate(node_of(value, "eval"), "eval");
}

AnyExpr eval_lazily(std::string_view text, const std::vector<Binding>& bindings, const EvalOptions& options) {
    return eval_lazily(text, bindings, {}, options);
}

AnyArray eval(std::string_view text, const std::vector<Binding>& bindings, const EvalOptions& options) {
    return eval(text, bindings, {}, options);
}

}  // namespace clave
