#include "kernel/declarations.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

using Tokens = Declarations::Tokens;
using Declared = Declarations::Declared;

int nesting_of(std::string_view token) {
    if (token == "(" || token == "[" || token == "{") return 1;
    return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

/// The position of the first `wanted` outside brackets, or of the bracket that closes the scope, or the end.
std::size_t find_outside(Tokens tokens, std::string_view wanted) {
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && tokens[i] == wanted) return i;
        depth += nesting_of(tokens[i]);
        if (depth < 0) return i;
    }
    return tokens.size();
}

/// Removes what comes before `separator`, and that too.
Tokens take_until(Tokens& tokens, std::string_view separator) {
    const Tokens taken = tokens.first(find_outside(tokens, separator));
    tokens = tokens.subspan(std::min(taken.size() + 1, tokens.size()));
    return taken;
}

/// Removes a bracket and all up to its partner, and gives what lay between.
Tokens take_bracketed(Tokens& tokens) {
    tokens = tokens.subspan(1);
    return take_until(tokens, {});
}

bool starts_with(Tokens tokens, std::string_view token) { return !tokens.empty() && tokens.front() == token; }

/// Reads `const float x, y[3]` or `struct { ... } a`. False for anything else: a function, a macro's call.
bool read_declaration(Tokens tokens, std::vector<Declared>& declared) {
    Declarations::Type type;
    if (const std::size_t brace = find_outside(tokens, "{"); brace != tokens.size()) {
        const bool is_struct = find_outside(tokens, "struct") < brace;
        tokens = tokens.subspan(brace);
        const Tokens body = take_bracketed(tokens);
        if (is_struct) type.body = body;
    }
    if (tokens.empty()) return false;
    while (!tokens.empty()) {
        Tokens declarator = take_until(tokens, ",");
        const std::size_t length = find_outside(declarator, "[");
        const Tokens words = declarator.first(length);
        const auto is_plain = [](std::string_view word) { return is_identifier(word) || word == "*"; };
        if (words.empty() || !is_identifier(words.back()) ||
            !std::all_of(words.begin(), words.end(), is_plain))
            return false;
        for (const std::string_view word : words.first(length - 1)) {
            if (word != "const" && word != "volatile")
                type.name.append(type.name.empty() ? "" : " ").append(word);
        }
        declared.push_back({words.back(), type});
        for (declarator = declarator.subspan(length); starts_with(declarator, "[");
             take_bracketed(declarator)) {
            ++declared.back().rank;
        }
    }
    return true;
}

std::optional<ScalarType> pixel_type_of(std::string_view function) {
    if (function == "read_imagef" || function == "write_imagef") return ScalarType::float32;
    if (function == "read_imagei" || function == "write_imagei") return ScalarType::int32;
    if (function == "read_imageui" || function == "write_imageui") return ScalarType::uint32;
    return std::nullopt;
}

}  // namespace

Declarations::Declarations(const Source& source, std::string main) {
    texts_.push_back(std::move(main));
    for (const auto& [path, text] : source.headers()) texts_.push_back(without_comments(text));
    for (const std::string& text : texts_) add_tokens(text);

    // Attributes may stand almost anywhere, and the compiler is asked for what they change.
    std::vector<std::string_view> kept;
    for (Tokens rest = tokens_; !rest.empty();) {
        const std::string_view token = rest.front();
        rest = rest.subspan(1);
        if (token.starts_with("__attribute") && starts_with(rest, "(")) {
            take_bracketed(rest);
        } else {
            kept.push_back(token);
        }
    }
    tokens_ = std::move(kept);

    for (std::size_t i = 0; i + 2 < tokens_.size(); ++i) {
        Tokens rest = Tokens(tokens_).subspan(i + 1);
        if (tokens_[i] == "struct" && rest[1] == "{") {
            const std::string tag = "struct " + std::string(rest[0]);
            rest = rest.subspan(1);
            meanings_.emplace(tag, Type{{}, take_bracketed(rest)});
        } else if (std::vector<Declared> names;
                   tokens_[i] == "typedef" && read_declaration(take_until(rest, ";"), names)) {
            for (const Declared& name : names) {
                meanings_.emplace(name.name, Type{name.type.name, name.type.body, name.rank});
            }
        }
    }
}

void Declarations::add_tokens(std::string_view code) {
    while (!code.empty()) {
        std::string_view line = trim(take_line(code));
        if (line.starts_with('#')) {
            const auto words = split(line, "# \t(");
            if (words.size() > 1 && words[0] == "define" && line.find(';') != std::string_view::npos) {
                statement_macros_.insert(words[1]);
            }
            continue;
        }
        while (!line.empty()) {
            auto length = static_cast<std::size_t>(std::find_if_not(line.begin(), line.end(), is_name_char) -
                                                   line.begin());
            if (line[0] == '"' || line[0] == '\'') {
                for (length = 1; length < line.size() && line[length] != line[0];)
                    length += line[length] == '\\' ? 2 : 1;
                ++length;
            }
            tokens_.push_back(line.substr(0, std::max<std::size_t>(length, 1)));
            line = trim(line.substr(tokens_.back().size()));
        }
    }
}

std::vector<Declarations::Type> Declarations::meanings_of(const Type& type) const {
    std::vector<Type> meanings{type};
    std::set<std::string> seen;
    for (std::size_t i = 0; i < meanings.size(); ++i) {
        if (meanings[i].body || !seen.insert(meanings[i].name).second) continue;
        for (auto [next, end] = meanings_.equal_range(meanings[i].name); next != end; ++next) {
            meanings.push_back(next->second);
            meanings.back().rank += meanings[i].rank;
        }
    }
    return meanings;
}

Declarations::Members Declarations::members_of(const Type& type) const {
    Members members;
    bool understood = true;
    for (const Type& meaning : meanings_of(type)) {
        if (!meaning.body) continue;
        members.complete = true;
        const auto is_macro = [this](std::string_view token) { return statement_macros_.contains(token); };
        understood = understood && std::none_of(meaning.body->begin(), meaning.body->end(), is_macro);
        for (Tokens rest = *meaning.body; !rest.empty();) {
            const Tokens declaration = take_until(rest, ";");
            if (!declaration.empty() && !read_declaration(declaration, members.list)) understood = false;
        }
    }
    members.complete = members.complete && understood;

    // Of a member that is declared twice, fewer subscripts are right for both.
    std::map<std::string_view, int> ranks;
    for (const Declared& member : members.list) {
        const int rank = member.rank + array_rank(member.type);
        int& least = ranks.try_emplace(member.name, rank).first->second;
        least = std::min(least, rank);
    }
    for (Declared& member : members.list) member.rank = ranks[member.name];
    std::erase_if(members.list, [&ranks](const Declared& member) { return ranks.erase(member.name) == 0; });
    return members;
}

int Declarations::array_rank(const Type& type) const {
    std::optional<int> least;
    for (const Type& meaning : meanings_of(type)) {
        if (meaning.body || !meanings_.contains(meaning.name))
            least = std::min(least.value_or(meaning.rank), meaning.rank);
    }
    return least.value_or(0);
}

std::string Declarations::opaque_type(const std::string& name) const {
    std::set<std::string> found;
    for (const Type& meaning : meanings_of({name})) {
        for (const std::string_view word : split(meaning.name, " ")) {
            const bool is_image = word.starts_with("image") && word.ends_with("_t") && is_digit(word[5]);
            if (is_image || word == "sampler_t") found.emplace(word);
        }
    }
    return found.size() == 1 ? *found.begin() : name;
}

std::optional<ScalarType> Declarations::pixel_type(std::string_view kernel, std::string_view image) const {
    std::set<std::optional<ScalarType>> uses;
    for (std::size_t i = 0; i + 1 < tokens_.size(); ++i) {
        if (tokens_[i] != kernel || tokens_[i + 1] != "(") continue;
        Tokens rest = Tokens(tokens_).subspan(i + 1);
        take_bracketed(rest);
        const Tokens body = starts_with(rest, "{") ? take_bracketed(rest) : Tokens();
        for (std::size_t j = 0; j < body.size(); ++j) {
            if (body[j] != image) continue;
            const std::string_view function = j >= 2 && body[j - 1] == "(" ? body[j - 2] : "";
            if (!function.starts_with("get_image_")) uses.insert(pixel_type_of(function));
        }
    }
    if (uses.size() == 1 && *uses.begin()) return *uses.begin();

    // Wherever the image goes, it can only meet the functions that the source names.
    uses.clear();
    for (const std::string& text : texts_) {
        for (const char* start : {"read_image", "write_image"}) {
            for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
                const std::string_view rest = std::string_view(text).substr(at);
                uses.insert(
                    pixel_type_of({rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_name_char)}));
            }
        }
    }
    return uses.size() == 1 ? *uses.begin() : std::nullopt;
}

}  // namespace clave::detail
