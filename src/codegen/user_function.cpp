#include "graph/user_function.hpp"

#include "codegen/body_code.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace clave::detail {
namespace {

using fmt::format;

std::string own_name(DType dtype) {
    if (dtype == ScalarType::boolean) return "bool";
    if (dtype.is_half()) return "float";  // to pass a half, a function would need an extension
    return dtype.has_fields() ? std::string(struct_name(dtype)) : opencl_name(dtype.scalar(), dtype.lanes());
}

/// A kernel knows a vector or a struct only by its size, so those change type through a union.
std::string item_wrapper(const UserFunction& function) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::string body = function.result.is_number() ? "" : "    clave_keep_stores();\n";
    for (const DType dtype : function.parameters) {
        const std::size_t i = parameters.size();
        parameters.push_back(format("{} clave_{}", type_name(dtype, 1), i));
        arguments.push_back(
            widened_code(dtype, format("clave_{}{}", i, dtype.is_number() ? "" : "u.own"), 1));
        if (dtype.is_number()) continue;
        body += format("    const union {{ {1} bytes; {2} own; }} clave_{0}u = {{clave_{0}}};\n", i,
                       type_name(dtype, 1), own_name(dtype));
    }
    const std::string call = format("{}({})", function.name, fmt::join(arguments, ", "));
    const std::string result = type_name(function.result, 1);
    body += function.result.is_number() ? format("    return {};\n", rounded_code(function.result, call, 1))
                                        : format(
                                              "    union {{ {} bytes; {} own; }} clave_result;\n    "
                                              "clave_result.own = {};\n    return clave_result.bytes;\n",
                                              result, own_name(function.result), call);
    return format("ALWAYS_INLINE {} {}({}) {{\n{}}}\n", result, wrapper_name(function, 1),
                  fmt::join(parameters, ", "), body);
}

std::string vector_wrapper(const UserFunction& function, int lanes) {
    std::vector<std::string> parameters;
    for (const DType dtype : function.parameters)
        parameters.push_back(format("{} x{}", type_name(dtype, lanes), parameters.size()));
    std::vector<std::string> calls;
    for (int lane = 0; lane < lanes; ++lane) {
        std::vector<std::string> arguments;
        for (std::size_t i = 0; i < parameters.size(); ++i)
            arguments.push_back(format("x{}{}", i, lane_of(function.parameters[i], lane)));
        calls.push_back(format("{}({})", wrapper_name(function, 1), fmt::join(arguments, ", ")));
    }
    return format("ALWAYS_INLINE {0} {1}({2}) {{\n    return ({0})({3});\n}}\n",
                  type_name(function.result, lanes), wrapper_name(function, lanes),
                  fmt::join(parameters, ", "), fmt::join(calls, ", "));
}

}  // namespace

std::string UserFunction::struct_definitions() const {
    std::string text = result.has_fields() ? opencl_definition(result) : "";
    for (const DType dtype : parameters) text += dtype.has_fields() ? opencl_definition(dtype) : "";
    return text;
}

std::string UserFunction::prototype() const {
    std::vector<std::string> types;
    for (const DType dtype : parameters) types.push_back(own_name(dtype));
    return format("{} {}({})", own_name(result), name, fmt::join(types, ", "));
}

std::string wrapper_name(const UserFunction& function, int lanes) {
    return format("clave_{}_{}x{}", function.name, function.id.substr(0, 8), lanes);
}

std::string function_definitions(const std::vector<const UserFunction*>& functions, int lanes) {
    std::map<std::string_view, std::map<std::string_view, const UserFunction*>> by_source;
    for (const UserFunction* function : functions) by_source[function->source][function->id] = function;
    std::map<std::string_view, std::set<std::string_view>> sources_of;
    for (const UserFunction* function : functions) sources_of[function->name].insert(function->source);
    const auto for_each = [](const auto& names, std::string_view pragma) {
        std::string lines;
        for (const std::string& name : names) lines += format("#pragma {}(\"{}\")\n", pragma, name);
        return lines;
    };

    std::string text;
    int index = 0;
    for (const auto& [source, own] : by_source) {
        // A source keeps its macros to itself, and a function whose name another source has too is renamed.
        const std::vector<std::string>& macros = own.begin()->second->macros;
        std::set<std::string> renamed;
        for (const auto& [id, function] : own) {
            text += function->struct_definitions();
            if (sources_of[function->name].size() > 1) renamed.insert(function->name);
        }
        text += for_each(renamed, "push_macro");
        for (const std::string& name : renamed) text += format("#define {0} {0}_{1}\n", name, index);
        text += format("{}#line 1\n{}\n\n{}", for_each(macros, "push_macro"), source,
                       for_each(macros, "pop_macro"));
        // After the call, which fails if there is no such function, the prototype fails if its types differ.
        for (const auto& [id, function] : own)
            text += format("{}{};\n", item_wrapper(*function), function->prototype());
        text += for_each(renamed, "pop_macro");
        for (const auto& [id, function] : own) {
            const bool has_lanes =
                function->result.is_number() && std::ranges::all_of(function->parameters, &DType::is_number);
            if (lanes > 1 && has_lanes) text += vector_wrapper(*function, lanes);
        }
        ++index;
    }
    return text;
}

}  // namespace clave::detail
