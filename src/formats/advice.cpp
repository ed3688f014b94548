#include "formats/advice.hpp"

#include "core/message.hpp"
#include "os/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clave::detail {
namespace {

/// The whole characters, or nothing if the bytes are not UTF-8.
std::optional<std::string> as_utf8(std::string_view bytes) {
    std::string rest(bytes);
    std::string text;
    const auto decoder = os::open_decoder("UTF-8");
    return decoder && decoder->decode(rest, text, true) ? std::optional(text) : std::nullopt;
}

}  // namespace

std::string encoding_advice(const LoadOptions& options, std::string_view text) {
    if (as_utf8(text) == text) return {};
    return "; the text is not UTF-8, so name its encoding, as in " +
           spell_option(options, "encoding", "cp1252");
}

std::string legible(std::string_view text) {
    constexpr std::size_t longest = 60;
    const std::optional<std::string> start = as_utf8(text.substr(0, longest));
    // Control characters, blanks that look plain and marks of direction start with these.
    const auto is_hidden = [](unsigned char c) {
        return c < ' ' || c == 0x7F || c == 0xC2 || c == 0xE2 || c == 0xEF;
    };
    if (!start || std::ranges::any_of(*start, is_hidden)) return excerpt(text);
    return text.size() > longest ? *start + "..." : (*start == text ? *start : excerpt(text));
}

std::string spell_option(const LoadOptions& options, std::string_view name, std::string_view value) {
    if (options.spell_option) return options.spell_option(name, value);
    if (name == "real") return fmt::format("LoadOptions{{.real = ScalarType::{}}}", value);
    return fmt::format("LoadOptions{{.{0} = {2}{1}{2}}}", name, value, name == "header" ? "" : "\"");
}

std::string listed(std::span<const std::string> names) {
    constexpr std::size_t most = 12;
    std::string text;
    for (const std::string& name : names.first(std::min(names.size(), most)))
        text += (text.empty() ? "" : ", ") + legible(name);
    return names.size() > most ? text + " ..." : text;
}

}  // namespace clave::detail
