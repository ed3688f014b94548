#include "support/support.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace clave::test {
namespace {

struct Listener : Observer {
    void warn(std::string_view message) override { warnings += std::string(message) + '\n'; }
    void progress(std::string_view /*task*/, std::uint64_t done, std::uint64_t total) override {
        reports.emplace_back(done, total);
    }

    std::string warnings;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> reports;
};

struct Table : testing::Test {
    AnyArray read(std::string_view text, const std::string& columns = "", LoadOptions options = {}) {
        listener = {};
        options.observer = &listener;
        return load(dev(), folder.write("t.CSV", text) + columns, options);
    }

    /// The type, the shape and the items, as in `int64 (2,) 1 2`.
    std::string shown(std::string_view text, const std::string& columns = "",
                      const LoadOptions& options = {}) {
        const AnyArray array = read(text, columns, options);
        const AnyMapping items = array.view().map_read();
        std::string result = array.dtype().name() + ' ' + array.shape().to_string();
        for (std::uint64_t i = 0; i < array.size(); ++i)
            result += ' ' + Number(array.dtype(), static_cast<const char*>(items.data()) + 8 * i).to_string();
        return result;
    }

    TempFolder folder;
    Listener listener;
};

struct TableCase {
    std::string_view text;
    std::string_view expected;
    std::string_view warning{};
    const char* columns = "";
};

template <class T>
std::string shortest(T value) {
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

TEST_F(Table, EveryDialectGivesTheCleanTwinsBits) {
    std::mt19937_64 random(8);
    const auto pick = [&](Words words) { return std::string(words.begin()[random() % words.size()]); };
    for (int round = 0; round < 400; ++round) {
        const std::size_t rows = round % 100 == 0 ? 90001 : 2 + random() % 9;
        const std::size_t width = 2 + random() % 4;
        const std::string separator = pick({",", ", ", ";", " ; ", "\t", " ", "   ", " \t", "|"});
        const bool is_blank = separator.find_first_of(",;|\t") == std::string::npos;
        const bool decimal_comma = separator[0] != ',' && random() % 2 == 0;
        const std::string quote = pick({"", "", "\""});
        const std::string end = pick({"", "", separator}) + pick({"\n", "\r\n", "\r"});
        std::string text = pick({"", "\xEF\xBB\xBF"}) + pick({"", "# a, b; c\n\n", "% 1 2\n"});
        if (random() % 2 == 0) {
            // Over two columns, a title with one comma would be a header.
            text += pick({"", width == 2 ? "" : "Results of run 7, final and checked\n", "Größe\n\n"});
            for (std::size_t i = 0; i < width; ++i)
                text += (i == 0 ? "" : separator) + (is_blank ? "x" : "\"a, \"\"b\"\";\nc\"");
            text += end;
        }
        std::vector<double> values;
        for (std::size_t i = 0; i < rows * width; ++i) {
            const auto whole = static_cast<double>(static_cast<std::int32_t>(random()));
            const double scales[] = {1, 1e2, 1e7, 3, 7e11, 1e250, 1e-250};
            values.push_back(i == 0 ? 0.25 : whole / scales[random() % std::size(scales)]);
            std::string cell = shortest(values.back());
            if (decimal_comma) std::replace(cell.begin(), cell.end(), '.', ',');
            text.append(quote).append(values.back() > 0 ? pick({"", "", "", "+"}) : "").append(cell);
            text.append(quote).append((i + 1) % width != 0 ? separator
                                                           : end + pick({"", "", "", "\r\n", "# note\n"}));
        }
        const Array<double> array(read(text));
        ASSERT_EQ(array.shape(), Shape(rows, width)) << text.substr(0, 400);
        ASSERT_TRUE(array.to_vector() == values) << text.substr(0, 400);
        ASSERT_EQ(listener.warnings, "") << text.substr(0, 400);
    }
}

TEST_F(Table, FormsThatPeopleSave) {
    const TableCase cases[] = {
        {"7", "int64 (1,) 7"},
        {"1,2,3", "int64 (3,) 1 2 3"},
        {"100,200,300\n", "int64 (3,) 100 200 300"},
        {"body mass\n1\n2\n\n\n\x1a", "int64 (2,) 1 2"},
        {"1,2\n3,4\n,\n,\n", "int64 (2, 2) 1 2 3 4"},
        {"Title,,\n,,\nGroup,Other,\na,b,c\n1,2,3\n", "int64 (3,) 1 2 3"},
        {"0.d0 0.d0\n1.d-3 2.d-3\n", "float64 (2, 2) 0 0 0.001 0.002"},
        {"year,rev,p\n2020,\"1,234\",1.5\n", "float64 (3,) 2020 1234 1.5"},
        {"year,rev,p\n2020,\"1,234\",1.5\n", "int64 (1,) 1234", "", ":rev"},
        {"1 1.234\n2 5.678\n", "float64 (2, 2) 1 1.234 2 5.678"},
        {"Wert\n1,5\n2,25\n", "float64 (2,) 1.5 2.25"},
        {"Wert\n1,5\n2,25\n", "float64 (2,) 1.5 2.25", "", ":Wert"},
        {"Preis in Euro\n1,5\n2,5\n", "float64 (2,) 1.5 2.5", "", ":Preis in Euro"},
        {"Results\n\n1,2\n3,4\n", "int64 (2, 2) 1 2 3 4"},
        {"Results\n1,2\n3,-4\n", "int64 (2, 2) 1 2 3 -4"},
        {"Berlin, Germany\nx,y\n1,2\n", "int64 (2,) 1 2"},
        {"Date: today\nOperator: Ann\n400\t0.5\n", "float64 (2,) 400 0.5"},
        {"温度1,温度2\n1,2\n", "int64 (2,) 1 2"},
        {"α1 α2\n1 2\n", "int64 (2,) 1 2"},
        {",a\n,1\n", "float64 (2,) nan 1", "empty cell"},
        {"\"x\"\n\"1\" 1.5\n\"2\" 2.5\n", "float64 (2,) 1.5 2.5", "", ":x"},
        {"\"Title\"\n\"1\",\"2\"\n", "int64 (2,) 1 2"},
        {"Preis in Euro\n3\n1,5\n", "float64 (2,) 3 1.5"},
        {"Длина\n1,5\n2,05\n", "float64 (2,) 1.5 2.05"},
        {"L\xe4nge;\xb5m\n1,5;2\n", "float64 (2,) 1.5 2"},
        {"year,month\n2020,01\n2020,12\n", "int64 (2, 2) 2020 1 2020 12"},
        {"2019,2020\n15,25\n", "int64 (2, 2) 2019 2020 15 25"},
        {"2019,2021\n1.5,2.5\n", "float64 (2, 2) 2019 2021 1.5 2.5"},
        {"from,to\n2019,2020\n1.5,2.5\n", "float64 (2, 2) 2019 2020 1.5 2.5"},
        {"Readings of May\nmass\n1\n", "int64 (1,) 1"},
        {"1,2\n#3,4\n5,6\n", "int64 (2, 2) 1 2 5 6"},
        {"id,v\nA,1\n# checked, twice\nB,2\n", "int64 (2,) 1 2", "", ":v"},
        {",a,b\n0,5,6\n", "int64 (2,) 5 6", "", ":a,b"},
        {"Model,M5\nLength,1000\n\nTIME,CH1\n0,+1.5E-01\n", "float64 (2,) 0 0.15"},
        {"Author,Ann,Lab,X\n,,,\na,b,,\n1,2,,\n3,4,,\n", "int64 (2, 2) 1 2 3 4"},
        {"2024,,\na,b,c\n1,2,3\n", "int64 (3,) 1 2 3"},
        {"3D scan\n1.5,2\n", "float64 (2,) 1.5 2"},
        {"true,Na\n1,2\n", "int64 (2,) 1 2"},
        {"\u20135\n1e1\n", "float64 (2,) -5 10"},
        {"a;b\n1\u00a0234,5;2\n", "float64 (2,) 1234.5 2"},
        {"Results, run A\n1,2,3\n", "int64 (3,) 1 2 3"},
        {"a,b\n,\n1,2\n", "int64 (2,) 1 2"},
        {"\"a\" \"b\"\n\"Ford\" 1.5 2\n", "float64 (1,) 1.5", "", ":a"},
        {"\"a\";\"b\"\n\"1\";\"2\";\n", "int64 (1,) 1", "", ":a"},
        {"# mass in kg\n# id mass age\n1 70.5 30\n", "float64 (1,) 70.5", "", ":mass"},
        {"# x y\n1\t2\n", "int64 (1,) 2", "", ":y"},
        {"#\ta\tb\n1\t2\t3\n", "int64 (1,) 2", "", ":a"},
        {"Day,Rain\n5 Jan 2024,1.5\n6 Jan 2024,\n7 Jan 2024,\n", "float64 (3,) 1.5 nan nan", "empty cell",
         ":Rain"},
        {"Time Temp\n12:00 20,5\n12:01 21,5\n", "float64 (2,) 20.5 21.5", "", ":Temp"},
        {"id,tags,v\nA,1;2;3,5\nB,3;4;5,6\n", "int64 (2,) 5 6", "", ":v"},
        {"Channel,CH1\nUnit,V\nTIME,CH1\n0,1.5\n", "float64 (1,) 1.5", "", ":CH1"},
        {"sep=;\n1,5\n2,5\n", "float64 (2,) 1.5 2.5"},
        {"x;\n1,5;\n2;\n", "float64 (2,) 1.5 2"},
        {"a,b\n1,234\n5,678\n", "int64 (2, 2) 1 234 5 678"},
        {"\"1,5\",\"2,25\"\n", "float64 (2,) 1.5 2.25"},
        {"\"1,234\",\"1,234,567.5\",2.5\n", "float64 (3,) 1234 1234567.5 2.5"},
        {"\"12,34,567\",1\n", "int64 (2,) 1234567 1"},
        {"1.234;1.234,5;1 234,5;1\u00a0000\n", "float64 (4,) 1234 1234.5 1234.5 1000"},
        {"1,234\t0,5\n", "float64 (2,) 1.234 0.5"},
        {"1.234 5.678\n", "float64 (2,) 1.234 5.678"},
        {"1e-3 +5 .5 5. 1.5D+01 \u22122 -0 1e-999 007\n", "float64 (9,) 0.001 5 0.5 5 15 -2 -0 0 7"},
        {"NaN,NA,inf,-Infinity,#N/A,null\n", "float64 (6,) nan nan inf -inf nan nan"},
        {"1,2\n#N/A,3\n", "float64 (2, 2) 1 2 nan 3"},
        {"EU,NA\nTrue,FALSE\n", "int64 (2,) 1 0"},
        {"  1   2 # one, two\n  3  -4  \n", "int64 (2, 2) 1 2 3 -4"},
        {"9223372036854775807,-9223372036854775808\n", "int64 (2,) 9223372036854775807 -9223372036854775808"},
        {"1\n18446744073709551615\n2\n", "uint64 (3,) 1 18446744073709551615 2"},
        {"9223372036854775808 -1\n", "float64 (2,) 9.223372036854776e+18 -1"},
        {"1,,3\n,5,\n", "float64 (2, 3) 1 nan 3 nan 5 nan",
         "line 1, column 2: an empty cell is read as NaN (3 in"},
        {"a,b\n1,\n2,\n", "float64 (2, 2) 1 nan 2 nan", "line 2, column 2 (b): an empty"},
        {"x\n1\n\"\"\n2\n", "float64 (3,) 1 nan 2", "line 3, column 1 (x): an empty"},
        {"1\n\n2\n", "int64 (2,) 1 2"},
        {"1,2\n,\n3,4\n", "int64 (2, 2) 1 2 3 4"},
        {"602214076000000000000000 1267650600228229401496703205376\n",
         "float64 (2,) 6.02214076e+23 1.2676506002282294e+30"},
        {"0,1\n0.5,1.5\n", "float64 (2, 2) 0 1 0.5 1.5"},
        {"Samples,1\n1,2,3\n", "int64 (3,) 1 2 3"},
        {"who,a,b\n\"x,\ny\",1,2\nz;1,3,4\n", "int64 (2, 2) 2 1 4 3", "", ":b, a"},
        {"who,\"a,b\",a\nx,1,2\n", "int64 (1,) 1", "", ":a,b"},
        {"# t v\n1 2\n3 4\n", "int64 (2,) 2 4", "", ":v"},
        {"land,2020,2021\nA,1,2\nB,3,4\n", "int64 (2,) 2 4", "", ":2021"},
        {"x\nx;y\n1,5;b\n", "float64 (1,) 1.5", "", ":x"},
        {"t: s,note\n,a\n2,\n", "float64 (2,) nan 2", "empty cell", ":t: s"},
    };
    for (const auto& [text, expected, warning, columns] : cases) {
        SCOPED_TRACE(text);
        EXPECT_NO_THROW(EXPECT_EQ(shown(text, columns), expected));
        EXPECT_EQ(listener.warnings.empty(), warning.empty()) << listener.warnings;
        EXPECT_TRUE(contains(listener.warnings, {warning}));
    }
}

TEST_F(Table, WhatIsAmbiguousOrDamagedIsNamed) {
    using namespace std::string_view_literals;
    const TableCase cases[] = {
        {" \r\n", "is empty"},
        {"a,b\n", "holds no numbers"},
        {"a,b\n", "holds no numbers", "", ":a"},
        {"1,234\n5,678\n", "line 1: '1,234' is ambiguous"},
        {"950\n1,234\n", "line 2, column 2: the row has 2 cells"},
        {"100000000000000000000001\n", "would lose digits"},
        {"1,05\n2,50\n", "is ambiguous"},
        {"1,000,000\n", "is ambiguous"},
        {"a,b\n5,\"1,234\"\n", "line 2, column 2 (b): '1,234' is ambiguous"},
        {"1,234\t5,678\n", "'1,234' is ambiguous"},
        {"1,234\t2.5\n", "'1,234' is ambiguous"},
        {"1,5;2.5\n", "column 2: '2.5' disagrees"},
        {"a,b\n1,234,5\n", "line 2, column 3: the row has 3 cells, but the header has 2"},
        {"1,2\n3,4,5\n6,7\n", "line 2, column 3: the row has 3 cells, but the other rows have 2"},
        {"1 2 3\r\n\r\n4 5", "line 3, column 3: the row has 2 cells"},
        {"1,2,x\n4,5,6\n", "line 1, column 3: 'x' is not a number"},
        {"a,b\n1,2O\n3,4\n", "line 2, column 2 (b): '2O' is not a number"},
        {"€5,€6\n1,2\n", "line 1, column 1"},
        {"£5,£6\n1,2\n", "line 1, column 1"},
        {"5%\n1\n", "line 1, column 1: '5%'"},
        {"1,2\n#DIV/0!,3\n", "line 2, column 1: '#DIV/0!'"},
        {"1,2\n####,3\n", "line 2, column 1: '####'"},
        {"x\n1\n#VALEUR!\n2\n", "line 3, column 1 (x): '#VALEUR!'"},
        {"a;b\n#N/D;#N/D\n3;4\n", "line 2, column 1 (a): '#N/D'"},
        {"x\n-\n1\n", "line 2, column 1 (x): '-'"},
        {"x y\n***** *****\n1.0 2.0\n", "line 2, column 1 (x)"},
        {"a\tb\n1 234\t5\n2 345\t6\n", "line 2, column 1 (a): '1 234'"},
        {"Prix\n1 234,5\n2 345,6\n", "is ambiguous"},
        {"x y\n100 200;\n300 400;\n", "is not a number"},
        {"a\tb\n1.234\t2,5\n950\t3,5\n", "'1.234' is ambiguous", "", ":a"},
        {"name,v\n\"abc,1\nx,2\n\"def,3\ny,4\n", "line 2, column 1 (name): the quote", "", ":v"},
        {"name,v\nA,12%\nB,2\n", "line 2, column 2 (v): '12%'", "", ":v"},
        {"\"Title\nx,y\n1,2\n", "line 1, column 1 (x): the quote"},
        {"v,Date\n1.5,2024-01-01\n", "t.CSV:v, from"},
        {"1,2\nTotal,2\n", "line 2, column 1: 'Total'"},
        {"1\n12:30\n", "'12:30' is not"},
        {"1\n0x10\n", "'0x10' is not"},
        {"1\n1.2.3\n", "'1.2.3' is not"},
        {"1\n1e999\n", "line 2, column 1: 1e999 is too large for float64"},
        {"1e400,1\n2,3\n", "line 1, column 1: 1e400 is too large for float64"},
        {"12.5 degC,13.5 degC\n1,2\n", "'12.5 degC' is not a number"},
        {"Длина,\x1b[0m\n1,2\n", "are Длина, \\x1b[0m", "", ":Длин"},
        {"1.5kg,2kg\n3,4\n", "line 1, column 1: '1.5kg' is not a number"},
        {"\xc3\xaf\xc2\xbb\xc2\xbf"
         "1.5\n2.5\n",
         "line 1, column 1"},
        {"\xff\xfe"
         "1\0\n\0\0\xd8"sv,
         "line 2: the bytes here are not UTF-16LE"},
        {"1,2\n\"3,4\n", "line 2, column 1: the quote that opens here is never closed"},
        {"who,n\nA,1\n", "t.CSV:n, from who, n"},
        {"id,x\n9007199254740993,0.5\n", "line 2, column 1 (id): this integer would lose digits"},
        {"mass,age\n1,2\n", "no column is named 'agee'; the names, nearest first, are age, mass", "",
         ":mass,agee"},
        {"id,v\n#1,10\n#2,20\n", "line 2: '#1,10' may be a comment or data", "", ":v"},
        {"a,a\n1,2\n", "several columns", "", ":a"},
        {"1,2\n3,4\n", "no header", "", ":a"},
        {"a,b\n\"x\ny\",1\nz,no\n", "line 4, column 2 (b): 'no'", "", ":b"},
        {"PK\3\4", "save the sheet as CSV"},
        {"1\0,\0002\0"sv, "zero bytes"},
        {"\x1F\x8B", "truncated"},
        {"%%MatrixMarket matrix array real general\n1 1\n1\n", "must end in .mtx"},
    };
    for (const TableCase& each : cases)
        EXPECT_TRUE(refuses<FileError>([&] { read(each.text, each.columns); }, {"t.CSV", each.expected}))
            << each.text;
}

TEST_F(Table, TheOptionThatARefusalNamesSettlesIt) {
    using namespace std::string_view_literals;
    struct Case {
        std::string_view text;
        std::string_view place;
        std::string_view advice;
        LoadOptions options;
        std::string_view expected;
        const char* columns = "";
    };
    const LoadOptions one_column{.separator = "none"};
    const Case cases[] = {
        {"Длина, см\n1,5\n2,05\n", "line 2", ".separator = \"none\"", one_column, "float64 (2,) 1.5 2.05"},
        {"x, y\n1,5\n", "line 2", ".separator = \",\"", {.separator = ","}, "int64 (2,) 1 5"},
        {"Size,cm\n1,5\n2,05\n", "line 2", "ambiguous", {.decimal = ","}, "float64 (2,) 1.5 2.05"},
        {"Wert\n\n1,5\n", "line 3", ".separator = \"none\"", one_column, "float64 (1,) 1.5"},
        {"Wert\n\n1,5\n\n2,5\n", "line 3", "ambiguous", one_column, "float64 (2,) 1.5 2.5"},
        {"Wert\n\n1,5\n2,25\n", "line 3", "ambiguous", one_column, "float64 (2,) 1.5 2.25"},
        {"Results\n1,2\n3,4\n", "line 2", ".separator = \",\"", {.separator = ","}, "int64 (2, 2) 1 2 3 4"},
        {"Results:\n1,5\n2,25\n", "line 2", "ambiguous", {.decimal = "."}, "int64 (2, 2) 1 5 2 25"},
        {"Edges\n0,1\n1,10\n", "line 2", "ambiguous", {.separator = ","}, "int64 (2, 2) 0 1 1 10"},
        {"Total\n1,234\n950\n", "line 2", ".decimal", {.decimal = "."}, "int64 (2,) 1234 950"},
        {"2019,2020\n1e-3,2\n", "line 1", ".header = 1", {.header = 1}, "float64 (2,) 0.001 2"},
        {"\"x\"\n\"1\" 1.5\n", "line 1", "t.CSV:x", {.header = 1}, "float64 (2,) 1 1.5"},
        {"Total\n1 234\n12 005\n", "line 2", ".separator = \"none\"", one_column, "int64 (2,) 1234 12005"},
        {"Net total\n1 234\n12 005\n", "line 2", ".separator = \"none\"", one_column,
         "int64 (2,) 1234 12005"},
        {"a\tb\n1 234\t5\n", "line 2", ".separator = \"tab\"", {.separator = "tab"}, "int64 (2,) 1234 5"},
        {"1,234;5,678", "line 1", ".decimal = \",\"", {.decimal = ","}, "float64 (2,) 1.234 5.678"},
        {"1,234;5,678", "line 1", ".decimal = \".\"", {.decimal = "."}, "int64 (2,) 1234 5678"},
        {"1.234;950\n", "line 1", ".decimal = \",\"", {.decimal = ","}, "int64 (2,) 1234 950"},
        {"2019,2020,2021\n1.5,2.5,3.5\n", "line 1", ".header = 1", {.header = 1}, "float64 (3,) 1.5 2.5 3.5"},
        {"2020;2019\n1,5;2\n", "line 1", ".header = 0", {.header = 0}, "float64 (2, 2) 2020 2019 1.5 2"},
        {"Sales,\n2019,2020\n1.5,2\n", "line 2", ".header = 2", {.header = 2}, "float64 (2,) 1.5 2"},
        {",a,b\n0,5,6\n", "line 1", "t.CSV:a", {.header = 1}, "int64 (3,) 0 5 6"},
        {",0,1\n0,5,6\n", "line 1", ".header = 1", {.header = 1}, "int64 (3,) 0 5 6"},
        {"\"a\" \"b\"\n\"1\" 1.5 2\n", "line 1", ".header = 1", {.header = 1}, "float64 (3,) 1 1.5 2"},
        {"Wert\n1.234\n950\n", "line 2", ".decimal", {.decimal = ","}, "int64 (2,) 1234 950"},
        {"1.234\t1\n950\t2\n", "line 1", ".decimal", {.decimal = "."}, "float64 (2, 2) 1.234 1 950 2"},
        {"   a  b\n0  1  2\n", "line 2", ".header = 1", {.header = 1}, "int64 (3,) 0 1 2"},
        {"1\n4 5 6\n", "line 2", ".header = 1", {.header = 1}, "int64 (3,) 4 5 6"},
        {"10Hz,20Hz\n1,2\n", "line 1", ".header = 1", {.header = 1}, "int64 (2,) 1 2"},
        {"a,b\n1,2,3\n", "line 2", ".header = 1", {.header = 1}, "int64 (3,) 1 2 3"},
        {"Title,\n,\na,b\nm,s\n1,2\n", "line 4", ".header = 4", {.header = 4}, "int64 (2,) 1 2"},
        {"t,v\ns,nA\n,Avg\n0,1\n", "line 2", ".header = 3", {.header = 3}, "int64 (1,) 1", ":v"},
        {"Temp\nOVER\n21.5\n", "line 2", ".header = 2", {.header = 2}, "float64 (1,) 21.5"},
        {"id,v\n#1,10\n#2,20\nA3,30\n",
         "line 2",
         ".comment = \"none\"",
         {.comment = "none"},
         "int64 (3,) 10 20 30",
         ":v"},
        {"id,v\nA,1\n#2,2\n", "line 3", ".comment = \"#\"", {.comment = "#"}, "int64 (1,) 1", ":v"},
        {"x\n1\n########\n2\n", "line 3", ".comment = \"#\"", {.comment = "#"}, "int64 (2,) 1 2"},
        {"a,b\n1,2\nSource: census\n",
         "line 3",
         ".comment = \"Source\"",
         {.comment = "Source"},
         "int64 (2,) 1 2"},
        {"a,b\n1,2\nSource: census",
         "line 3",
         ".comment = \"Source\"",
         {.comment = "Source"},
         "int64 (1,) 2",
         ":b"},
        {"id,v\nA,1\nB,2\nTotal,3\n",
         "line 4",
         ".comment = \"Total\"",
         {.comment = "Total"},
         "int64 (2,) 1 2",
         ":v"},
        {"id,v\n\"Totalizer\",1\n\"Total\",3\n",
         "line 3",
         ".comment = \"Total\"",
         {.comment = "Total"},
         "int64 (1,) 1",
         ":v"},
        {"id,v\n\"#1\",1\n#2,2\n", "line 3", ".comment = \"#\"", {.comment = "#"}, "int64 (1,) 1", ":v"},
        {"L\xe4nge,b\n1,2\n", "line 1", ".encoding", {.encoding = "cp1252"}, "int64 (1,) 1", ":Länge"},
        {"a;b\n1\xa0"
         "234,5;2\n",
         "line 2",
         ".encoding",
         {.encoding = "cp1252"},
         "float64 (2,) 1234.5 2"},
        {"1\0,\0002\0"sv,
         "zero bytes",
         ".encoding = \"utf-16le\"",
         {.encoding = "utf-16le"},
         "int64 (2,) 1 2"},
    };
    for (const Case& each : cases) {
        SCOPED_TRACE(each.text);
        EXPECT_TRUE(refuses<FileError>([&] { read(each.text, each.columns); }, {each.place, each.advice}));
        EXPECT_NO_THROW(EXPECT_EQ(shown(each.text, each.columns, each.options), each.expected));
    }
    for (const LoadOptions& wrong : {LoadOptions{.separator = "5"},
                                     {.separator = ";;"},
                                     {.decimal = "'"},
                                     {.comment = "-"},
                                     {.encoding = "no such"}})
        EXPECT_TRUE(refuses([&] { read("1", "", wrong); }, {"load: "}));
}

TEST_F(Table, AnUnclosedQuoteIsFoundInALongFile) {
    for (const std::string row : {"1,2\n", "1;2\n"}) {
        std::string text = std::string("a") + row[1] + "b\n1" + row[1] + '"';
        while (text.size() < 12 << 20) text += row;
        for (const char* columns : {"", ":a"})
            EXPECT_TRUE(
                refuses<FileError>([&] { read(text, columns); }, {"line 2, column 2 (b): the quote"}));
    }
}

TEST_F(Table, EarlierNumbersFollowALateChangeOfType) {
    std::string start;
    for (int i = 0; i < 300000; ++i) start += "3\n";
    const std::string huge = "9223372036854775808\n";
    EXPECT_EQ(Array<std::uint64_t>(read(start + huge + "4")).at(300001), 4U);
    EXPECT_EQ(Array<double>(read("-1\n" + start + huge)).at(0), -1);
    EXPECT_EQ(Array<double>(read(start + huge + "-1")).at(300000), 0x1p63);
    const auto narrow =
        Array<float>(read(start + "0.5\n" + start, "", {.real = ScalarType::float32})).to_vector();
    EXPECT_EQ(std::ranges::count(narrow, 3.0F), 600000);
}

TEST_F(Table, LateRowsAreHeldToTheFirstOnes) {
    std::string start;
    for (int i = 0; i < 700000; ++i) start += "1;2\n";
    EXPECT_TRUE(refuses<FileError>([&] { read(start + "3\n"); }, {"line 700001, column 2"}));
    EXPECT_TRUE(
        refuses<FileError>([&] { read(start + "0,5;1.5\n"); }, {"line 700001, column 2", "disagrees"}));
    const Array<double> mixed(read(start + "0,5;4\n"));
    EXPECT_EQ(sum(mixed), 3 * 700000 + 4.5);
    EXPECT_GT(listener.reports.size(), 0U);
    EXPECT_EQ(listener.reports.back(),
              std::pair(std::uint64_t{start.size() + 6}, std::uint64_t{start.size() + 6}));
}

TEST_F(Table, ARowMayBeLongerThanAnyBuffer) {
    const auto values = random_values<std::int64_t>(400001, 2);
    std::string row;
    for (const std::int64_t value : values) row += shortest(value) + ' ';
    EXPECT_TRUE(Array<std::int64_t>(read(row)).to_vector() == values);
    EXPECT_EQ(read(row + '\n' + row).shape(), Shape(2, values.size()));
    EXPECT_TRUE(
        refuses<FileError>([&] { read("1\n" + std::string(3 << 20, '7')); }, {"line 2", "longer than"}));
}

TEST_F(Table, OptionsPickColumnsAndTheFloatType) {
    const std::string path = folder.write("a:b.txt", "\"x,y\" z\n0.1 1e300\n");
    const Array<float> x(load(dev(), path, {.columns = {"x,y"}, .real = ScalarType::float32}));
    EXPECT_EQ(x.to_vector(), std::vector{0.1F});
    EXPECT_TRUE(refuses<FileError>([&] { load(dev(), path, {.real = ScalarType::float32}); },
                                   {"line 2, column 2 (z): 1e300 is too large for float32"}));
}

TEST_F(Table, WhatIsSavedLoadsAgain) {
    std::vector<double> values;
    for (const std::uint64_t bits : random_values<std::uint64_t>(600, 3))
        values.push_back(std::bit_cast<double>(bits & ~(1ULL << 52)));
    for (const char* name :
         {"t.csv", "t.TSV", "t.txt", "t.mtx", "t.dat", "t.csv.gz", "t.mtx.GZ", "t.npy.gz", "t.npz"}) {
        const auto again = [&]<class T>(const std::vector<T>& host, const Shape& shape) {
            save(folder.path(name), upload(dev(), host, shape));
            const Array<T> back(load(dev(), folder.path(name), {.observer = &listener}));
            EXPECT_EQ(back.shape(), shape) << name;
            EXPECT_EQ(back.to_vector(), host) << name;
        };
        again(values, {200, 3});
        again(std::vector<double>{0, 1, 2.5, 3.5}, {2, 2});
        again(std::vector<std::int64_t>{1, 234, 5, 678}, {2, 2});
        again(random_values<std::int64_t>(35, 4), {5, 7});
        again(random_values<std::uint64_t>(35, 5), {7, 5});
        if (std::string_view(name).starts_with("t.np")) continue;
        EXPECT_TRUE(refuses(
            [&] {
                save(folder.path(name), zeros<float>(dev(), {2, 2, 2}));
            },
            {"(2, 2, 2)", ".npy"}));
    }
    EXPECT_EQ(listener.warnings, "");
}

}  // namespace
}  // namespace clave::test
