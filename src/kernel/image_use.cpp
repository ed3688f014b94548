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

}  // namespace

bool has_only_float_pixels(std::string_view code) {
    const auto has = [code](const char* part) { return code.find(part) != std::string_view::npos; };
    return has("_imagef") && !has("_imagei") && !has("_imageui") && !has("##");
}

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
    for (std::size_t i = 0; i + 1 < function.body.size(); ++i) {
        const std::string_view name = function.body[i];
        Tokens rest = function.body.subspan(i + 1);
        if (i >= conditional_to) conditional_to = i + conditional_length(name, rest);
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
    std::set<Call> seen;
    while (!pending.empty()) {
        const Call call = std::move(pending.back());
        pending.pop_back();
        const auto& given = call.arguments;
        if (std::find(given.begin(), given.end(), parameter) == given.end() || !seen.insert(call).second)
            continue;
        if (const auto type = pixel_type_of(call.function)) {
            use.pixel_types.insert(*type);
            may_choose = may_choose || call.is_conditional;
            if (*type == ScalarType::float32 || !call.function.starts_with("read") || given.size() < 3)
                continue;
            use.filters_integers = use.filters_integers || given[1] == linear_sampler;
            if (given[1] < start->second.parameters.size()) use.integer_samplers.insert(given[1]);
            continue;
        }
        bool is_known = call.function.starts_with("get_image_");
        for (auto [each, end] = functions_.equal_range(call.function); each != end; ++each) {
            if (each->second.parameters.size() != given.size()) continue;
            is_known = true;
            const std::vector<Call> calls = calls_in(each->second, call);
            pending.insert(pending.end(), calls.begin(), calls.end());
        }
        is_lost = is_lost || !is_known;
    }
    use.mixes_types = use.pixel_types.size() > 1 && !may_choose;
    if (is_lost) use.pixel_types.clear();
    return use;
}

}  // namespace clave::detail
