// The table of operations, and the one path by which each is called.

#include "core/access.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "registry/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace clave {
namespace detail {
namespace {

auto& operations() {
    static auto& table = *new std::unordered_map<std::string_view, const Operation*>();
    return table;
}

Value parse_default(std::string_view text) {
    if (text.empty() || text == "None") return {};
    if (text == "True" || text == "False") return text == "True";
    if (text.front() == '\'') return std::string(text.substr(1, text.size() - 2));
    return std::stoll(std::string(text));
}

/// Removes a separator and what follows it from the text, and gives the latter.
std::string_view cut_at(std::string_view& text, char separator) {
    const std::size_t place = text.find(separator);
    if (place == std::string_view::npos) return {};
    return std::exchange(text, text.substr(0, place)).substr(place + 1);
}

/// Writes the results that have targets and are not there yet, and puts the targets in their place.
void deliver(std::string_view name, Results& results, const Arguments& arguments) {
    std::vector<AnyView> targets;
    std::vector<AnyExpr> values;
    for (std::size_t i = 0; i < results.size(); ++i) {
        const AnyView* target = arguments.target(i);
        const auto* view = results[i].get_if<AnyView>();
        if (target == nullptr || (view != nullptr && Access::storage(*view) == Access::storage(*target)))
            continue;
        values.push_back(std::exchange(results[i], *target).expr());
        targets.push_back(*target);
    }
    if (targets.empty()) return;
    if (targets.size() == 1) return write_reduction(name, std::move(values[0]), targets[0]);
    for (std::size_t i = 0; i < targets.size(); ++i) {
        require_fit(name, targets[i], values[i].device(), values[i].dtype());
        if (targets[i].shape() != values[i].shape())
            fail("{}: the result has shape {}, but the output has {}", name, values[i].shape(),
                 targets[i].shape());
    }
    evaluate_into(targets, std::move(values), name);
}

}  // namespace

Entry::Entry(Definition definition) {
    name = definition.name;
    summary = std::move(definition.summary);
    kind = definition.kind;
    bool is_past_star = false;
    for (std::string_view text : split(definition.signature, ", ")) {
        Parameter parameter{.name = {}, .is_keyword_only = is_past_star};
        parameter.fallback = cut_at(text, '=');
        parameter.alias = cut_at(text, '|');
        parameter.is_variadic = text.starts_with('*');
        parameter.is_updated = text.starts_with('&');
        parameter.is_output = text.starts_with("out");
        parameter.name = text.substr(parameter.is_variadic || parameter.is_updated ? 1 : 0);
        is_past_star = is_past_star || parameter.is_variadic;
        if (parameter.name.empty()) continue;
        parameters.push_back(parameter);
        fallbacks_.push_back(parse_default(parameter.fallback));
    }
    if (parameters.size() > Arguments::most || !operations().emplace(name, this).second)
        fail<Error>("the operation '{}' is registered twice, or has too many parameters", name);
}

const Operation* find_operation(std::string_view name) {
    const auto found = operations().find(name);
    return found != operations().end() ? found->second : nullptr;
}

}  // namespace detail

const Operation& Operation::named(std::string_view name) {
    if (const Operation* found = detail::find_operation(name)) return *found;
    std::vector<std::string> names;
    for (const Operation* operation : all()) names.emplace_back(operation->name);
    names = detail::nearest_first(name, std::move(names));
    names.resize(5);
    detail::fail("there is no function '{}'; nearest first, there are: {} ...", detail::excerpt(name),
                 fmt::join(names, ", "));
}

std::vector<const Operation*> Operation::all() {
    std::vector<const Operation*> list;
    for (const auto& entry : detail::operations()) list.push_back(entry.second);
    std::ranges::sort(list, {}, &Operation::name);
    return list;
}

std::vector<Value> Operation::operator()(std::span<Value> arguments,
                                         std::span<const std::string_view> keywords,
                                         const CallOptions& options) const {
    const auto& entry = static_cast<const detail::Entry&>(*this);
    detail::Arguments bound(entry, arguments, keywords, options);
    detail::Results results = entry.run(bound);
    if (bound.target() == nullptr) return results;
    bound.release();
    detail::deliver(name, results, bound);
    return results;
}

}  // namespace clave
