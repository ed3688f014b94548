#include "kernel/tokens.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

int nesting_of(std::string_view token) {
    if (token == "(" || token == "[" || token == "{") return 1;
    return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

}  // namespace

void append_tokens(std::string_view line, std::vector<std::string_view>& tokens) {
    for (line = trim(line); !line.empty(); line = trim(line.substr(tokens.back().size()))) {
        auto length =
            static_cast<std::size_t>(std::find_if_not(line.begin(), line.end(), is_name_char) - line.begin());
        if (line[0] == '"' || line[0] == '\'') {
            for (length = 1; length < line.size() && line[length] != line[0];)
                length += line[length] == '\\' ? 2 : 1;
            ++length;
        }
        if (line.starts_with("##")) length = 2;
        tokens.push_back(line.substr(0, std::max<std::size_t>(length, 1)));
    }
}

std::size_t find_outside(Tokens tokens, std::string_view wanted) {
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && tokens[i] == wanted) return i;
        depth += nesting_of(tokens[i]);
        if (depth < 0) return i;
    }
    return tokens.size();
}

Tokens take_until(Tokens& tokens, std::string_view separator) {
    const Tokens taken = tokens.first(find_outside(tokens, separator));
    tokens = tokens.subspan(std::min(taken.size() + 1, tokens.size()));
    return taken;
}

Tokens take_bracketed(Tokens& tokens) {
    tokens = tokens.subspan(1);
    return take_until(tokens, {});
}

}  // namespace clave::detail
