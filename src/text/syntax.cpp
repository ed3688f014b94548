#include "text/syntax.hpp"

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <utility>

namespace clave::detail {
namespace {

using Kind = Instruction::Kind;

struct Operator {
    std::string_view symbol;
    std::string_view function;
};

bool starts_with_any(std::string_view text, std::string_view characters) {
    return !text.empty() && characters.find(text.front()) != std::string_view::npos;
}

bool starts_number(std::string_view text) { return starts_with_any(text, "0123456789."); }

/// The number at a position, and its length.
std::pair<Number, std::size_t> read_number(std::string_view text, std::size_t position) {
    const std::string_view next = text.substr(position);
    const bool negative = next.starts_with('-');
    const std::string_view digits = next.substr(negative ? 1 : 0);
    const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
    std::uint64_t size = 0;
    const auto as_whole =
        std::from_chars(digits.begin() + (is_hex ? 2 : 0), digits.end(), size, is_hex ? 16 : 10);
    double real = 0;
    const auto [end, error] = is_hex ? as_whole : std::from_chars(next.begin(), next.end(), real);
    if (const std::string_view after(end, next.end()); !is_hex && error == std::errc() &&
                                                       starts_with_any(after, "jJ") &&
                                                       (after.size() == 1 || !is_name_char(after[1]))) {
        return {std::complex(negative ? -0.0 : 0.0, real), next.size() - after.size() + 1};
    }
    if (error == std::errc::invalid_argument || (end != next.end() && (is_name_char(*end) || *end == '.'))) {
        fail_at(text, position, "this is not a number; write it as 2, 2.5, 2.5e-3, 2j or 0xFF");
    }
    const auto length = static_cast<std::size_t>(end - next.begin());
    if (end != as_whole.ptr) {
        if (error != std::errc()) fail_at(text, position, "the number is out of the range of float64");
        return {real, length};
    }
    if (as_whole.ec != std::errc() || (negative && size > std::uint64_t{1} << 63)) {
        fail_at(text, position, "the number is out of the range of int64 and uint64");
    }
    if (!negative && size > INT64_MAX) return {size, length};
    return {static_cast<std::int64_t>(negative ? 0 - size : size), length};
}

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {}

    std::vector<Instruction> parse() {
        expression();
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
    std::string_view next_word() {
        const std::string_view next = rest();
        return {next.begin(), std::find_if_not(next.begin(), next.end(), is_name_char)};
    }
    bool take(std::string_view token) {
        if (is_name_char(token[0]) ? next_word() != token : !rest().starts_with(token)) return false;
        at_ += token.size();
        return true;
    }
    [[noreturn]] void unexpected(std::string_view wanted) {
        const std::string_view next = rest();
        if (next.empty()) fail_at(text_, at_, fmt::format("expected {}, but the expression ends", wanted));
        fail_at(text_, at_, fmt::format("expected {}, but found '{}'", wanted, excerpt(next.substr(0, 1))));
    }
    /// Every kind of nesting passes through here.
    void nested(void (Parser::*part)()) {
        if (++depth_ > deepest_nesting)
            fail_at(text_, at_, fmt::format("the expression nests more than {} deep", deepest_nesting));
        (this->*part)();
        --depth_;
    }

    /// Takes one of the operators and its right operand, if one is next.
    bool link(std::initializer_list<Operator> operators, void (Parser::*operand)()) {
        rest();
        const std::size_t position = at_;
        const auto* found = std::find_if(operators.begin(), operators.end(),
                                         [&](const Operator& op) { return take(op.symbol); });
        if (found == operators.end()) return false;
        (this->*operand)();
        code_.push_back({Kind::call, position, found->function, 2});
        return true;
    }
    void chain(std::initializer_list<Operator> operators, void (Parser::*operand)()) {
        for ((this->*operand)(); link(operators, operand);) {
        }
    }

    void expression() { chain({{"or", "logical_or"}}, &Parser::conjunction); }
    void conjunction() { chain({{"and", "logical_and"}}, &Parser::negation); }
    void negation() {
        const std::size_t position = (rest(), at_);
        // Before anything but an operand, `not` is a name like any other.
        if (take("not") && (!next_word().empty() || starts_with_any(rest(), "([~+-."))) {
            nested(&Parser::negation);
            code_.push_back({Kind::call, position, "logical_not", 1});
            return;
        }
        at_ = position;
        comparison();
    }
    void comparison() {
        bits_or();
        const bool compared = link({{"==", "equal"},
                                    {"!=", "not_equal"},
                                    {"<=", "less_equal"},
                                    {">=", "greater_equal"},
                                    {"<", "less"},
                                    {">", "greater"}},
                                   &Parser::bits_or);
        if (compared && starts_with_any(rest(), "<>=!")) {
            fail_at(text_, at_,
                    "comparisons do not chain, and & and | bind more tightly; write (a < x) & (x < b)");
        }
    }
    void bits_or() { chain({{"|", "bitwise_or"}}, &Parser::bits_xor); }
    void bits_xor() { chain({{"^", "bitwise_xor"}}, &Parser::bits_and); }
    void bits_and() { chain({{"&", "bitwise_and"}}, &Parser::shift); }
    void shift() { chain({{"<<", "left_shift"}, {">>", "right_shift"}}, &Parser::sum); }
    void sum() { chain({{"+", "add"}, {"-", "subtract"}}, &Parser::product); }
    void product() {
        chain(
            {{"*", "multiply"}, {"//", "floor_divide"}, {"/", "divide"}, {"%", "remainder"}, {"@", "matmul"}},
            &Parser::factor);
    }

    void factor() {
        const std::string_view next = rest();
        const std::size_t position = at_;
        // A negative number is one token, for the sake of the smallest integer; but -2**2 is -(2**2).
        if (next.starts_with('-') && starts_number(next.substr(1))) {
            number();
            if (!rest().starts_with("**")) return;
            code_.pop_back();
            at_ = position;
        }
        if (take("-") || take("~") || take("+")) {
            nested(&Parser::factor);
            if (next[0] != '+')
                code_.push_back({Kind::call, position, next[0] == '-' ? "negative" : "invert", 1});
            return;
        }
        for (atom(); trailer();) {
        }
        link({{"**", "power"}}, &Parser::exponent);
    }
    void exponent() { nested(&Parser::factor); }

    void atom() {
        const std::size_t position = (rest(), at_);
        if (starts_number(rest())) return number();
        if (starts_with_any(rest(), "'\"")) return word();
        if (take("(")) {
            if (take(")")) return code_.push_back({Kind::list, position});
            nested(&Parser::expression);
            if (take(","))
                return code_.push_back(
                    {Kind::list, position, {}, 1 + items(")", &Parser::expression)});  // a tuple
            if (!take(")")) unexpected("')'");
        } else if (take("[")) {
            code_.push_back({Kind::list, position, {}, items("]", &Parser::expression)});
        } else {
            const std::string_view name = next_word();
            if (name.empty()) unexpected("a number, a name, '(' or '['");
            at_ += name.size();
            take("(") ? call(name, position, 0) : code_.push_back({Kind::name, position, name});
        }
    }

    /// Takes `[...]`, `.T` or `.function(...)`, if one is next.
    bool trailer() {
        const std::size_t position = (rest(), at_);
        if (take("[")) {
            if (rest().starts_with(']')) unexpected("an index");
            code_.push_back({Kind::subscript, position, {}, 1 + items("]", &Parser::index)});
            return true;
        }
        if (!take(".")) return false;
        const std::string_view name = next_word();
        at_ += name.size();
        if (name == "T" || ((name == "real" || name == "imag") && !rest().starts_with('('))) {
            code_.push_back({Kind::call, position, name == "T" ? "transpose" : name, 1});
        } else {
            if (name.empty() || !take("("))
                fail_at(text_, position, "after a dot comes T, or a function as in x.sum()");
            // NumPy's method takes its operands the other way round.
            if (name == "compress") fail_at(text_, position, "write compress(mask, x) or x[mask]");
            call(name, position + 1, 1);
        }
        return true;
    }

    std::size_t items(std::string_view closer, void (Parser::*item)()) {
        std::size_t count = 0;
        for (; !take(closer); ++count) {
            nested(item);
            if (!take(",") && !rest().starts_with(closer)) unexpected(fmt::format("',' or '{}'", closer));
        }
        return count;
    }

    void call(std::string_view name, std::size_t position, std::size_t given) {
        std::vector<std::string_view> outer = std::exchange(keywords_, {});
        const std::size_t count = given + items(")", &Parser::argument);
        code_.push_back({Kind::call, position, name, count, {}, std::exchange(keywords_, std::move(outer))});
    }

    void argument() {
        const std::string_view keyword = next_word();
        const std::size_t position = at_;
        if (is_identifier(keyword) && take(keyword) && take("=") && !rest().starts_with('=')) {
            keywords_.push_back(keyword);
        } else {
            at_ = position;
            if (!keywords_.empty())
                fail_at(text_, at_, "an argument without a name cannot follow one with a name");
        }
        expression();
    }

    void index() {
        const std::size_t position = (rest(), at_);
        if (take("...")) return code_.push_back({Kind::ellipsis, position});
        std::size_t count = 0;
        do {
            const bool is_left_out = starts_with_any(rest(), count == 0 ? ":" : ":,]");
            is_left_out ? code_.push_back({Kind::none, at_}) : expression();
        } while (++count < 3 && take(":"));
        if (count > 1) code_.push_back({Kind::slice, position, {}, count});
    }

    void word() {
        const std::size_t end = text_.find(text_[at_], at_ + 1);
        if (end == std::string_view::npos) fail_at(text_, at_, "this quote is never closed");
        code_.push_back({Kind::word, at_, text_.substr(at_ + 1, end - at_ - 1)});
        at_ = end + 1;
    }

    void number() {
        const auto [value, length] = read_number(text_, at_);
        code_.push_back({Kind::number, at_, {}, 0, value});
        at_ += length;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    int depth_ = 0;
    std::vector<std::string_view> keywords_;  ///< of the innermost call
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
