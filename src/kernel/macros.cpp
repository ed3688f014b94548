#include "kernel/macros.hpp"

#include "core/text.hpp"
#include "kernel/tokens.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

namespace clave::detail {
namespace {

class MacroExpander {
public:
    std::optional<std::string> run(std::string_view code) {
        std::vector<std::string_view> pending;
        while (!code.empty()) {
            const std::string_view line = trim(take_line(code));
            if (!line.starts_with('#')) {
                append_tokens(line, pending);
                continue;
            }
            std::vector<std::string_view> words;
            append_tokens(line.substr(1), words);
            if (words.size() < 2 || (words[0] != "define" && words[0] != "undef")) continue;
            write(pending);
            pending.clear();
            macros_.erase(words[1]);
            if (words[0] == "define") define(words[1], Tokens(words).subspan(2));
        }
        write(pending);
        return is_spent() ? std::nullopt : std::optional(text_);
    }

private:
    static constexpr int deepest_argument = 256;
    static constexpr std::size_t most_tokens = 1 << 22;

    struct Macro {
        bool is_function = false;
        bool is_variadic = false;
        bool is_active = false;  ///< its own expansion is being read
        std::vector<std::string_view> parameters;
        std::vector<std::string_view> body;
    };
    struct Token {
        std::string_view text;
        bool is_final = false;  ///< it named a macro within that macro's expansion, so it never expands
        Macro* ends = nullptr;  ///< it is no text, and only marks the end of an expansion
    };
    using List = std::vector<Token>;

    bool is_spent() const { return made_ > most_tokens; }

    void define(std::string_view name, Tokens rest) {
        Macro& macro = macros_[name];
        macro.is_function = starts_with(rest, "(") && rest[0].begin() == name.end();
        for (Tokens list = macro.is_function ? take_bracketed(rest) : Tokens(); !list.empty();) {
            const Tokens parameter = take_until(list, ",");
            if (parameter.empty()) continue;
            macro.is_variadic = parameter.back() == ".";
            macro.parameters.push_back(parameter[0] == "." ? "__VA_ARGS__" : parameter[0]);
        }
        macro.body.assign(rest.begin(), rest.end());
    }

    void write(Tokens words) {
        List tokens;
        for (const std::string_view word : words) tokens.push_back({word});
        for (const Token& token : expand(tokens, 0)) text_.append(token.text).append(" ");
    }

    Macro* find(std::string_view name) {
        const auto found = macros_.find(name);
        return found != macros_.end() ? &found->second : nullptr;
    }

    /// Whether a token is left on a stack whose top is at the back.
    static bool has_next(List& stack) {
        for (; !stack.empty() && stack.back().ends != nullptr; stack.pop_back())
            stack.back().ends->is_active = false;
        return !stack.empty();
    }

    Token take(List& stack) {
        Token token = stack.back();
        stack.pop_back();
        if (const Macro* macro = find(token.text); macro != nullptr && macro->is_active)
            token.is_final = true;
        return token;
    }

    std::vector<List> take_arguments(const Macro& macro, List& stack) {
        std::vector<List> arguments(1);
        take(stack);
        for (int depth = 0; has_next(stack); ++made_) {
            const Token token = take(stack);
            if (token.text == "(") ++depth;
            if (token.text == ")" && depth-- == 0) break;
            const bool in_last = macro.is_variadic && arguments.size() == macro.parameters.size();
            if (token.text == "," && depth == 0 && !in_last) {
                arguments.emplace_back();
            } else {
                arguments.back().push_back(token);
            }
        }
        arguments.resize(macro.parameters.size());
        return arguments;
    }

    List substitute(const Macro& macro, const std::vector<List>& arguments, int depth) {
        List result;
        const auto& body = macro.body;
        bool joins = false;  // whether `##` has a token on its left
        for (std::size_t i = 0; i < body.size() && !is_spent(); ++i) {
            if (body[i] == "##") continue;
            const bool follows_paste = i > 0 && body[i - 1] == "##";
            const bool precedes_paste = i + 1 < body.size() && body[i + 1] == "##";
            const auto parameter = std::find(macro.parameters.begin(), macro.parameters.end(), body[i]);
            List piece{{body[i]}};
            if (macro.is_function && body[i] == "#") {
                piece[0].text = "\"\"";
                ++i;
            } else if (parameter != macro.parameters.end()) {
                piece = arguments[parameter - macro.parameters.begin()];
                if (!follows_paste && !precedes_paste) piece = expand(piece, depth + 1);
            }
            const bool pastes = follows_paste && joins && !piece.empty() && result.back().text != ",";
            if (pastes)
                result.back() = {pasted_.emplace_back(std::string(result.back().text).append(piece[0].text))};
            result.insert(result.end(), piece.begin() + (pastes ? 1 : 0), piece.end());
            joins = !piece.empty() || (follows_paste && joins);
            made_ += piece.size() + 1;
        }
        return result;
    }

    List expand(const List& tokens, int depth) {
        if (depth > deepest_argument) made_ = most_tokens + 1;
        List result;
        for (List stack(tokens.rbegin(), tokens.rend()); has_next(stack) && !is_spent();) {
            const Token token = take(stack);
            Macro* const macro = token.is_final ? nullptr : find(token.text);
            if (macro == nullptr || (macro->is_function && !(has_next(stack) && stack.back().text == "("))) {
                result.push_back(token);
                continue;
            }
            const List body = substitute(
                *macro, macro->is_function ? take_arguments(*macro, stack) : std::vector<List>(), depth);
            macro->is_active = true;
            stack.push_back({{}, false, macro});
            stack.insert(stack.end(), body.rbegin(), body.rend());
        }
        return result;
    }

    std::map<std::string_view, Macro> macros_;
    std::deque<std::string> pasted_;
    std::size_t made_ = 0;
    std::string text_;
};

}  // namespace

std::optional<std::string> expand_macros(std::string_view code) { return MacroExpander().run(code); }

}  // namespace clave::detail
