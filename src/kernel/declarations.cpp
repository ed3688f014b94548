#include "kernel/declarations.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

using Declared = Declarations::Declared;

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

}  // namespace

Declarations::Declarations(std::string code) : code_(std::move(code)) {
    add_tokens(code_);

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
        const std::string_view line = trim(take_line(code));
        if (line.starts_with('#')) {
            const auto words = split(line, "# \t(");
            if (words.size() > 1 && words[0] == "define" && line.find(';') != std::string_view::npos) {
                statement_macros_.insert(words[1]);
            }
            continue;
        }
        append_tokens(line, tokens_);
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

}  // namespace clave::detail
