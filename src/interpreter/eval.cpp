#include <clave/eval.hpp>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "fusion/evaluate.hpp"
#include "interpreter/functions.hpp"
#include "interpreter/syntax.hpp"
#include "runtime/kernel_log.hpp"

#include <limits>
#include <map>
#include <numbers>

namespace clave {
namespace detail {
namespace {

using Kind = Instruction::Kind;
using Names = std::map<std::string, Value, std::less<>>;

Names bind_names(const std::vector<Binding>& bindings) {
    Names names;
    for (const auto& [name, value] : bindings) {
        if (!is_identifier(name)) {
            fail("'{}' cannot be a name: use letters, digits and _, and do not start with a digit",
                 excerpt(name));
        }
        const Node& node = *node_of(value, name);
        if (!names.emplace(name, node.is_plain_number ? Value(node.value) : Value(value)).second) {
            fail("'{}' is given a value twice", name);
        }
    }
    // A binding of one of these names wins.
    names.emplace("pi", Number(std::numbers::pi));
    names.emplace("e", Number(std::numbers::e));
    names.emplace("True", Number(true));
    names.emplace("False", Number(false));
    names.emplace("None", None());
    names.emplace("inf", Number(std::numeric_limits<double>::infinity()));
    names.emplace("nan", Number(std::numeric_limits<double>::quiet_NaN()));
    return names;
}

Device choose_device(const std::vector<Binding>& bindings, const EvalOptions& options) {
    if (options.device) return options.device;
    for (const Binding& binding : bindings) {
        if (binding.value.device()) return binding.value.device();
    }
    return Device::best();
}

void require_bound(std::string_view name, const Names& names, const std::vector<Binding>& bindings) {
    if (names.contains(name) || type_named(name)) return;
    std::vector<std::string> given;
    given.reserve(bindings.size());
    for (const Binding& binding : bindings) given.push_back(binding.name);
    fail("'{}' has no value{}", excerpt(name),
         given.empty()
             ? ""
             : fmt::format("; the nearest name that has one is '{}'", nearest_first(name, given).front()));
}

Value execute(const Instruction& instruction, std::span<const Value> taken, const Names& names,
              Functions& functions) {
    switch (instruction.kind) {
        case Kind::number: return instruction.number;
        case Kind::name: {
            const auto bound = names.find(instruction.name);
            return bound != names.end() ? bound->second : *type_named(instruction.name);
        }
        case Kind::call: return functions.call(instruction.name, taken, instruction.keywords);
        case Kind::list: return make_list(taken);
        case Kind::subscript:
            return subscript(view_of(functions.to_array(taken[0]), "indexing"), taken.subspan(1));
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
}  // namespace detail

AnyArray eval(std::string_view text, const std::vector<Binding>& bindings, const EvalOptions& options) {
    using namespace detail;
    if (!DType(options.real).is_float())
        fail("eval: the real type must be a float, not {}", DType(options.real));
    const std::vector<Instruction> code = parse_expression(text);
    const Names names = bind_names(bindings);
    for_each_instruction(text, code, [&](const Instruction& instruction) {
        if (instruction.kind == Kind::name) require_bound(instruction.name, names, bindings);
        if (instruction.kind == Kind::call) Functions::require_known(instruction.name);
    });

    const Device device = choose_device(bindings, options);
    const KernelLog log(options.kernels);
    Functions functions(device, device.info().has_double ? options.real : ScalarType::float32, options.seed);
    std::vector<Value> stack;
    for_each_instruction(text, code, [&](const Instruction& instruction) {
        Value result = execute(instruction, std::span(stack).last(instruction.count), names, functions);
        stack.resize(stack.size() - instruction.count);
        stack.push_back(std::move(result));
    });
    return evaluate(node_of(functions.to_array(stack.back()), "eval"), "eval");
}

}  // namespace clave
