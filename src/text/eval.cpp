// Binds the names of expression text, and hands each of its calls to the registry.

#include "text/eval.hpp"

#include "core/access.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "registry/arguments.hpp"
#include "text/syntax.hpp"
#include "text/whole_numbers.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numbers>

namespace clave {
namespace detail {
namespace {

using Kind = Instruction::Kind;
using Names = std::map<std::string, Value, std::less<>>;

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
        } else if (node.is_plain_number) {
            // Text has its own rules, and no scalars but arrays of rank 0.
            bind(name, on_device(value, choose_device(bindings, sparse, options), options));
        } else {
            bind(name, value.cast(node.dtype));
        }
    }
    for (const auto& [name, matrix] : sparse) bind(name, matrix);
    // A binding of one of these names wins.
    names.emplace("pi", Number(std::numbers::pi));
    names.emplace("e", Number(std::numbers::e));
    names.emplace("True", Number(true));
    names.emplace("False", Number(false));
    names.emplace("None", Value());
    for (const auto& [name, dtype] : named_types()) names.emplace(name, dtype);
    for (const Reduction how : {Reduction::sum, Reduction::prod, Reduction::min, Reduction::max})
        names.emplace(name_of(how), how);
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

/// Of a call such as `float32(x)`; else null.
const DType* type_named(std::string_view name) {
    const auto found = std::ranges::find(named_types(), name, &std::pair<std::string, DType>::first);
    return found != named_types().end() ? &found->second : nullptr;
}

clave::Slice make_slice(std::span<const Value> bounds) {
    const auto bound = [bounds](std::size_t i) -> std::optional<std::int64_t> {
        if (i >= bounds.size() || bounds[i].is<Value::None>()) return std::nullopt;
        return to_integer(bounds[i], "a slice's bound");
    };
    return {bound(0), bound(1), bound(2)};
}

/// Arithmetic on plain numbers runs on the device too, to have the same rules, and gives a plain number. That
/// stays wide, to be rounded once, when it meets an array.
Number plain_arithmetic(const Operation& operation, std::span<Value> numbers, CallOptions options) {
    constexpr std::string_view counting[] = {"add", "subtract", "multiply", "negative"};
    for (Value& number : numbers) {
        // Here a bool counts as an integer, as in Python.
        if (number.get_if<Number>()->dtype() == ScalarType::boolean &&
            std::ranges::count(counting, operation.name) != 0)
            number = to_integer(number, "a bool");
    }
    options.promotion = real_on(options.device);
    const EvalLog unlisted({});
    return operation(numbers, {}, options)[0].expr().item();
}

Value call_operation(std::string_view name, std::span<Value> values,
                     std::span<const std::string_view> keywords, const CallOptions& options) {
    if (const DType* dtype = type_named(name)) {
        if (values.size() != 1 || !keywords.empty()) fail("{} takes one argument, by position", name);
        return call("cast", {values[0], *dtype}, {}, options)[0];
    }
    if (name == "norm" && values.size() - keywords.size() > 1)
        fail("norm: name the axis, as in norm(x, axis=0), since NumPy has an order in its place");
    const Operation& operation = Operation::named(name);
    if (operation.kind == Operation::Kind::elementwise && keywords.empty() &&
        std::ranges::all_of(values, &Value::is<Number>))
        return plain_arithmetic(operation, values, options);
    // Of several results, `result=` picks one. Operations with outputs give their last without it, which is
    // the values of `sort_by_key` and `reduce_by_key`.
    std::vector<std::string_view> others(keywords.begin(), keywords.end());
    const auto named = std::ranges::find(others, "result");
    const bool picks = named != others.end();
    std::int64_t place = -1;
    if (picks) {
        const auto value = values.end() - (others.end() - named);
        place = to_integer(*value, "result");
        std::shift_left(value, values.end(), 1);
        others.erase(named);
    }
    std::vector<Value> results = operation(values.first(values.size() - (picks ? 1 : 0)), others, options);
    const auto is_written = [](const auto& parameter) { return parameter.is_output || parameter.is_updated; };
    if (!picks && results.size() > 1 && std::ranges::none_of(operation.parameters, is_written))
        fail("{0} gives {1} results; pick one, as in {0}(..., result=0)", name, results.size());
    if (place < -std::ssize(results) || place >= std::ssize(results))
        fail("{}: result is from 0 to {}, not {}", name, results.size() - 1, place);
    // No array of the text can be written.
    Value result = std::move(results[place < 0 ? place + std::ssize(results) : place]);
    return result.is<AnyView>() ? result.expr() : std::move(result);
}

Value execute(const Instruction& instruction, std::span<Value> taken, const Names& names,
              const CallOptions& options) {
    switch (instruction.kind) {
        case Kind::number: return instruction.number;
        case Kind::word: return std::string(instruction.name);
        case Kind::name: return names.find(instruction.name)->second;
        case Kind::call: return call_operation(instruction.name, taken, instruction.keywords, options);
        case Kind::list: return list_value(taken);
        case Kind::subscript: return call_operation("subscript", taken, {}, options);
        case Kind::slice: return make_slice(taken);
        case Kind::none: return {};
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

Value interpret(std::string_view text, const std::vector<Instruction>& code, const Names& names,
                const CallOptions& options) {
    std::vector<Value> stack;
    std::vector<Whole> wholes;  // the same values, with those past 64 bits not yet rounded
    for_each_instruction(text, code, [&](const Instruction& instruction) {
        Whole whole;
        if (instruction.kind == Kind::call && instruction.keywords.empty())
            whole = whole_arithmetic(instruction.name, std::span(wholes).last(instruction.count));
        Value result = whole ? number_of(*whole)
                             : execute(instruction, std::span(stack).last(instruction.count), names, options);
        if (!whole && result.is<Number>()) whole = whole_of(*result.get_if<Number>());
        stack.resize(stack.size() - instruction.count);
        wholes.resize(stack.size());
        stack.push_back(std::move(result));
        wholes.push_back(whole);
    });
    return std::move(stack.back());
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

AnyExpr on_device(const AnyExpr& value, const Device& device, const EvalOptions& options) {
    return to_array(value, device, real_on(device, options.real));
}

}  // namespace detail

AnyExpr eval_lazily(std::string_view text, const std::vector<Binding>& bindings,
                    const std::vector<SparseBinding>& sparse, const EvalOptions& options) {
    using namespace detail;
    if (!DType(options.real).is_float())
        fail("eval: the real type must be a float, not {}", DType(options.real));
    require_real_option("eval", options.real);
    const std::vector<Instruction> code = parse_expression(text);
    const Names names = bind_names(bindings, sparse, options);
    for_each_instruction(text, code, [&](const Instruction& instruction) {
        if (instruction.kind == Kind::name) require_bound(instruction.name, names, bindings);
        if (instruction.kind == Kind::call && type_named(instruction.name) == nullptr)
            Operation::named(instruction.name);
    });

    const Device device = choose_device(bindings, sparse, options);
    const EvalLog log(options);
    const ScalarType real = real_on(device, options.real);
    std::uint64_t seed = options.seed;
    const Value result = interpret(text, code, names, {device, real, real, &seed, false});
    if (const auto* matrix = result.get_if<AnySparseMatrix>();
        matrix != nullptr && options.sparse_result != nullptr) {
        *options.sparse_result = *matrix;
        return AnyArray(device, matrix->dtype());
    }
    const auto* number = result.get_if<Number>();
    return number != nullptr ? AnyExpr(*number) : to_array(result, device, real);
}

AnyArray eval(std::string_view text, const std::vector<Binding>& bindings,
              const std::vector<SparseBinding>& sparse, const EvalOptions& options) {
    using namespace detail;
    const EvalLog log(options);
    AnyExpr value = eval_lazily(text, bindings, sparse, options);
    if (!value.device()) value = on_device(value, choose_device(bindings, sparse, options), options);
    return evaluate(std::move(Access::node(value)), "eval");
}

AnyExpr eval_lazily(std::string_view text, const std::vector<Binding>& bindings, const EvalOptions& options) {
    return eval_lazily(text, bindings, {}, options);
}

AnyArray eval(std::string_view text, const std::vector<Binding>& bindings, const EvalOptions& options) {
    return eval(text, bindings, {}, options);
}

}  // namespace clave
