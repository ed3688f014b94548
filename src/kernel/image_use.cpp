#include "kernel/image_use.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace clave::detail {
namespace {

std::optional<ScalarType> pixel_type_of(std::string_view function) {
    for (const std::string_view start : {"read_image", "write_image"}) {
        if (!function.starts_with(start)) continue;
        const std::string_view suffix = function.substr(start.size());
        if (suffix == "f" || suffix == "h") return ScalarType::float32;
        if (suffix == "i") return ScalarType::int32;
        if (suffix == "ui") return ScalarType::uint32;
    }
    return std::nullopt;
}

/// The tokens after an `=`, up to the end of that declarator.
Tokens assigned_value(Tokens rest) {
    const auto ends = [](std::string_view token) { return token == "," || token == ";" || token == "="; };
    return {rest.begin(), std::find_if(rest.begin(), rest.end(), ends)};
}

/// How many tokens after `word` run only under a condition that it starts.
std::size_t conditional_length(std::string_view word, Tokens rest) {
    if (word == "goto") return rest.size();
    if (word == "?") return find_outside(rest, ";");
    if (word != "if" && word != "else" && word != "switch") return 0;
    Tokens after = rest;
    while (!after.empty() && after[0] != "{" && after[0] != ";") {
        if (after[0] == "(") {
            take_bracketed(after);
        } else {
            after = after.subspan(1);
        }
    }
    if (starts_with(after, "{")) take_bracketed(after);
    return rest.size() - after.size();
}

/// The tokens that an `if (0)` or `if (1)` rules out, as far as that is plain. `rest` follows the `if`.
Tokens dead_branch(Tokens rest) {
    if (rest.size() < 3 || rest[2] != ")") return {};
    const Tokens branch = rest.first(conditional_length("if", rest));
    if (rest[1] == "0" || rest[1] == "false") return branch;
    rest = rest.subspan(branch.size());
    if (starts_with(rest, ";")) rest = rest.subspan(1);
    const bool is_own_else = starts_with(rest, "else") && find_outside(branch, "if") == branch.size();
    if (!is_own_else || (branch[1] != "1" && branch[1] != "true")) return {};
    return rest.subspan(1, conditional_length("else", rest.subspan(1)));
}

}  // namespace

ImageTracer::ImageTracer(Tokens tokens) {
    while (tokens.size() > 1) {
        const std::string_view name = tokens[0];
        tokens = tokens.subspan(1);
        if (!is_identifier(name)) continue;
        if (tokens[0] == "=") globals_[name] = value_of(assigned_value(tokens.subspan(1)), {});
        if (tokens[0] != "(") continue;
        Function function;
        for (Tokens list = take_bracketed(tokens); !list.empty();) {
            const Tokens parameter = take_until(list, ",");
            function.parameters.push_back(parameter.empty() ? "" : parameter.back());
        }
        if (!starts_with(tokens, "{")) continue;
        function.body = take_bracketed(tokens);
        functions_.emplace(name, std::move(function));
    }
}

// An image can only be named, and a sampler named or made of flags.
ImageTracer::Value ImageTracer::value_of(Tokens expression, const Scope& locals) const {
    Value value = other;
    for (std::size_t i = 0; i < expression.size(); ++i) {
        const std::string_view token = expression[i];
        if (token == "(" || token == ")" || token == "|" || token == "+") continue;
        if (!is_name_char(token[0]) || starts_with(expression.subspan(i + 1), "(")) return other;
        const Scope& scope = locals.contains(token) ? locals : globals_;
        if (const auto found = scope.find(token); found != scope.end() && found->second != other)
            value = found->second;
    }
    return value;
}

std::vector<ImageTracer::Call> ImageTracer::calls_in(const Function& function, const Call& caller) const {
    const std::vector<Value>& arguments = caller.arguments;
    Scope locals;
    for (std::size_t i = 0; i < arguments.size(); ++i) locals[function.parameters[i]] = arguments[i];
    std::vector<std::pair<std::size_t, Scope::value_type>> hidden;  // by a block, at its depth
    std::size_t depth = 0;
    std::size_t conditional_to = caller.is_conditional ? function.body.size() : 0;
    std::vector<Call> calls;
    std::map<const std::string_view*, std::size_t> dead;  // the lengths of branches, by their first token
    for (std::size_t i = 0; i + 1 < function.body.size(); ++i) {
        if (const auto branch = dead.find(&function.body[i]); branch != dead.end()) {
            i += branch->second - 1;
            continue;
        }
        const std::string_view name = function.body[i];
        Tokens rest = function.body.subspan(i + 1);
        if (i >= conditional_to) conditional_to = i + conditional_length(name, rest);
        if (const Tokens branch = name == "if" ? dead_branch(rest) : Tokens(); !branch.empty())
            dead[branch.data()] = branch.size();
        if (name == "{") ++depth;
        for (; name == "}" && !hidden.empty() && hidden.back().first == depth; hidden.pop_back())
            locals[hidden.back().second.first] = hidden.back().second.second;
        if (name == "}") --depth;
        if (!is_identifier(name)) continue;
        // Samplers never change, so only a declaration, which follows a type or a comma, gives one its value.
        if (rest[0] == "=" && i > 0 && (is_identifier(function.body[i - 1]) || function.body[i - 1] == ",")) {
            hidden.push_back({depth, {name, value_of(function.body.subspan(i, 1), locals)}});
            locals[name] = value_of(assigned_value(rest.subspan(1)), locals);
        } else if (rest[0] == "(") {
            Call& call = calls.emplace_back(Call{name, {}, i < conditional_to});
            for (Tokens list = take_bracketed(rest); !list.empty();)
                call.arguments.push_back(value_of(take_until(list, ","), locals));
        }
    }
    return calls;
}

ImageUse ImageTracer::trace(std::string_view kernel, std::size_t parameter) const {
    const auto start = functions_.find(kernel);
    if (start == functions_.end()) return {};
    std::vector<Call> pending{{kernel, std::vector<Value>(start->second.parameters.size())}};
    std::iota(pending[0].arguments.begin(), pending[0].arguments.end(), 0);

    ImageUse use;
    bool is_lost = false;
    bool may_choose = false;
    std::set<Value> samplers;  // of the reads as integers
    std::set<Call> seen;
    while (!pending.empty()) {
        Call call = std::move(pending.back());
        pending.pop_back();
        const auto& given = call.arguments;
        if (std::find(given.begin(), given.end(), parameter) == given.end() || !seen.insert(call).second)
            continue;
        if (const auto type = pixel_type_of(call.function)) {
            use.pixel_types.insert(*type);
            may_choose = may_choose || call.is_conditional;
            if (*type != ScalarType::float32 && call.function.starts_with("read"))
                samplers.insert(given.size() < 3 ? other : given[1]);
            continue;
        }
        // The arguments' types choose between overloads, and are not known here.
        std::vector<const Function*> overloads;
        for (auto [each, end] = functions_.equal_range(call.function); each != end; ++each) {
            if (each->second.parameters.size() == given.size()) overloads.push_back(&each->second);
        }
        call.is_conditional = call.is_conditional || overloads.size() > 1;
        for (const Function* function : overloads) {
            const std::vector<Call> calls = calls_in(*function, call);
            pending.insert(pending.end(), calls.begin(), calls.end());
        }
        is_lost = is_lost || (overloads.empty() && !call.function.starts_with("get_image_"));
    }
    if (may_choose && samplers.size() > 1) samplers.clear();
    use.filters_integers = samplers.contains(linear_sampler);
    use.integer_samplers.insert(samplers.begin(), samplers.lower_bound(start->second.parameters.size()));
    use.mixes_types = use.pixel_types.size() > 1 && !may_choose;
    use.ignores_pixels = use.pixel_types.empty() && !is_lost;
    if (is_lost) use.pixel_types.clear();
    return use;
}

}  // namespace clave::detail
