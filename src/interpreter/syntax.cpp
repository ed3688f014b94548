#include "interpreter/syntax.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>

namespace clave::detail {
namespace {

using Kind = Instruction::Kind;

struct Operator {
    std::string_view symbol;
    std::string_view function;
};

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {}

    std::vector<Instruction> parse() {
        sum();
        if (rest().starts_with(','))
            fail_at(text_, at_, "a list needs brackets, as in [1, 2], and a fraction a point, as in 1.5");
        if (!rest().empty()) unexpected("an operator");
        return std::move(code_);
    }

private:
    /// The text from the next token on.
    std::string_view rest() {
        at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
        return text_.substr(at_);
    }
    bool take(std::string_view token) {
        if (!rest().starts_with(token)) return false;
        at_ += token.size();
        return true;
    }
    [[noreturn]] void unexpected(std::string_view wanted) {
        const std::string_view next = rest();
        if (next.empty()) fail_at(text_, at_, fmt::format("expected {}, but the expression ends", wanted));
        if (next.starts_with("**")) fail_at(text_, at_, "the operator ** is not supported");
        fail_at(text_, at_, fmt::format("expected {}, but found '{}'", wanted, excerpt(next.substr(0, 1))));
    }

    void chain(std::initializer_list<Operator> operators, void (Parser::*operand)()) {
        (this->*operand)();
        while (!rest().starts_with("**")) {
            const std::size_t position = at_;
            const auto* found = std::find_if(operators.begin(), operators.end(),
                                             [&](const Operator& op) { return take(op.symbol); });
            if (found == operators.end()) return;
            (this->*operand)();
            code_.push_back({Kind::call, position, found->function, 2, {}});
        }
    }
    void sum() { chain({{"+", "add"}, {"-", "subtract"}}, &Parser::product); }
    void product() {
        chain(
            {{"*", "multiply"}, {"//", "floor_divide"}, {"/", "divide"}, {"%", "remainder"}, {"@", "matmul"}},
            &Parser::factor);
    }

    // Every kind of nesting passes through here.
    void factor() {
        const std::string_view next = rest();
        const std::size_t position = at_;
        if (depth_++ > deepest_nesting) {
            fail_at(text_, at_, fmt::format("the expression nests more than {} deep", deepest_nesting));
        }
        const std::string_view unsigned_part = next.substr(next.starts_with('-') ? 1 : 0);
        if (unsigned_part.find_first_of("0123456789.") == 0) {
            number();
        } else if (take("-")) {
            factor();
            code_.push_back({Kind::call, position, "negative", 1, {}});
        } else if (take("+")) {
            factor();
        } else if (take("(")) {
            sum();
            if (take(",")) {
                code_.push_back({Kind::list, position, {}, 1 + items(")"), {}});  // a tuple
            } else if (!take(")")) {
                unexpected("')'");
            }
        } else if (take("[")) {
            code_.push_back({Kind::list, position, {}, items("]"), {}});
        } else {
            name_or_call();
        }
        --depth_;
    }

    std::size_t items(std::string_view closer) {
        std::size_t count = 0;
        for (; !take(closer); ++count) {
            sum();
            if (!take(",") && !rest().starts_with(closer)) unexpected(fmt::format("',' or '{}'", closer));
        }
        return count;
    }

    void name_or_call() {
        const std::string_view next = rest();
        const std::string_view name(next.begin(), std::find_if_not(next.begin(), next.end(), is_name_char));
        if (name.empty()) unexpected("a number, a name, '(' or '['");
        const std::size_t position = at_;
        at_ += name.size();
        const bool is_call = take("(");
        const std::size_t count = is_call ? items(")") : 0;
        code_.push_back({is_call ? Kind::call : Kind::name, position, name, count, {}});
    }

    void number() {
        const std::string_view next = rest();
        double real = 0;
        const auto [end, error] = std::from_chars(next.begin(), next.end(), real);
        if (error == std::errc::invalid_argument ||
            (end != next.end() && (is_name_char(*end) || *end == '.'))) {
            fail_at(text_, at_, "this is not a number; write it as 2, 2.5 or 2.5e-3");
        }
        const std::string_view word(next.begin(), end);
        const bool is_whole = word.find_first_of(".eE") == std::string_view::npos;
        std::int64_t whole = 0;
        if (is_whole ? std::from_chars(word.begin(), end, whole).ec != std::errc() : error != std::errc()) {
            fail_at(text_, at_,
                    fmt::format("the number is out of the range of {}", is_whole ? "int64" : "float64"));
        }
        code_.push_back({Kind::number, at_, {}, 0, is_whole ? Number(whole) : Number(real)});
        at_ += word.size();
    }

    std::string_view text_;
    std::size_t at_ = 0;
    int depth_ = 0;
    std::vector<Instruction> code_;
};

}  // namespace

std::vector<Instruction> parse_expression(std::string_view text) {
    if (text.size() > longest_expression) {
        fail("the expression is {} long, and the limit is {}; put data in a file", size_text(text.size()),
             size_text(longest_expression));
    }
    return Parser(text).parse();
}

void fail_at(std::string_view text, std::size_t position, std::string_view message) {
    constexpr std::size_t margin = 40;
    const std::size_t first = position - std::min(position, margin);
    std::string shown(text.substr(first, 2 * margin));
    std::replace_if(
        shown.begin(), shown.end(), [](char c) { return c >= 0 && c < ' '; }, ' ');
    fail("column {}: {}\n    {}\n    {:>{}}", position + 1, message, shown, '^', position - first + 1);
}

}  // namespace clave::detail
