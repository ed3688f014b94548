#include "kernel/macros.hpp"

#include <gtest/gtest.h>

#include <string>

namespace clave::detail {
namespace {

std::string expanded_without_blanks(std::string_view code) {
    std::string text = expand_macros(code).value_or("too long");
    std::erase(text, ' ');
    return text;
}

TEST(Macros, ExpandByTheRulesOfC) {
    EXPECT_EQ(expanded_without_blanks("#define A B+1\n#define B A*2\nA;B"), "A*2+1;B+1*2");
    EXPECT_EQ(expanded_without_blanks("#define F(x) [x]\n#define G F\nG\n(F((1,2)))F"), "[[(1,2)]]F");
    EXPECT_EQ(expanded_without_blanks("#define F (x)\nF(1)\n#undef F\nF"), "(x)(1)F");
    EXPECT_EQ(expanded_without_blanks("#define C(a,b) a##b\n#define X(a,b) C(a,b)\n#define T f\n"
                                      "C(read_,T);X(read_,T);C(,T);C(T,)"),
              "read_T;read_f;f;f");
    EXPECT_EQ(expanded_without_blanks("#define P(f,...) g(#f,##__VA_ARGS__)\nP(a,b,c)\"P(a)\""),
              "g(\"\",b,c)\"P(a)\"");
}

TEST(Macros, AnEndlessExpansionIsGivenUp) {
    std::string doubling = "#define M0 x x\n";
    for (int i = 0; i < 64; ++i) {
        const std::string last = " M" + std::to_string(i);
        doubling.append("#define M").append(std::to_string(i + 1)).append(last).append(last) += '\n';
    }
    EXPECT_FALSE(expand_macros(doubling + "M64").has_value());

    std::string nested = "#define F(x) x\n";
    for (int i = 0; i < 1000; ++i) nested += "F(";
    EXPECT_FALSE(expand_macros(nested + std::string(1000, ')')).has_value());
}

}  // namespace
}  // namespace clave::detail
