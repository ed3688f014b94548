#pragma once

#include <algorithm>
#include <string_view>

namespace clave::detail {

/// How deep the brackets of JSON nest, which its parser does not limit.
inline std::size_t json_depth(std::string_view text) {
    std::size_t depth = 0;
    std::size_t deepest = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"') in_string = !in_string;
        if (in_string) {
            if (text[i] == '\\') ++i;
        } else if (text[i] == '[' || text[i] == '{') {
            deepest = std::max(deepest, ++depth);
        } else if ((text[i] == ']' || text[i] == '}') && depth != 0) {
            --depth;
        }
    }
    return deepest;
}

}  // namespace clave::detail
