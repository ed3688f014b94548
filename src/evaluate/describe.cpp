#include "evaluate/describe.hpp"

#include "core/layout.hpp"
#include "graph/user_function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace clave::detail {
namespace {

/// Empty for what the user did not write.
std::string_view called_name(const Node& node) {
    if (node.function) return node.function->name;
    if (node.operation == nullptr) return {};
    if (node.operation->name.starts_with("_random")) return "random";
    return node.operation->name.starts_with('_') ? std::string_view() : node.operation->name;
}

/// For a body that calls nothing.
std::string_view plain_title(const Body& body) {
    const NodeKind leaf = body.steps.front().node->kind;
    if (leaf == NodeKind::input) return body.steps.size() == 1 ? "copy" : "cast";
    return leaf == NodeKind::position ? "iota" : "fill";
}

}  // namespace

std::string title_of(const Body& body, std::string_view operation) {
    std::vector<std::string_view> names;
    for (const Step& step : body.steps) {
        const std::string_view name = called_name(*step.node);
        if (!name.empty() && std::find(names.begin(), names.end(), name) == names.end())
            names.push_back(name);
    }
    const std::string functions = fmt::format("{}", fmt::join(names, ", "));
    const bool has_output = !body.streams.empty() && body.streams.front().node == nullptr;
    if (has_output) return names.empty() ? std::string(plain_title(body)) : functions;
    return names.empty() ? std::string(operation) : fmt::format("{}({})", operation, functions);
}

std::uint64_t input_bytes(const Body& body, std::uint64_t most_items) {
    std::uint64_t bytes = 0;
    for (const Stream& stream : body.streams) {
        if (stream.node != nullptr && stream.in_memory())
            bytes += std::min(distinct_items(stream.node->layout), most_items) * stream.dtype.size();
    }
    return bytes;
}

}  // namespace clave::detail
