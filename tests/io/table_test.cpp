#include "support/support.hpp"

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
    AnyArray read(std::string_view text, const std::string& columns = "") {
        listener = {};
        return load(dev(), folder.write("t.CSV", text) + columns, {.observer = &listener});
    }

    /// The type, the shape and the items, as in `int64 (2,) 1 2`.
    std::string shown(std::string_view text, const std::string& columns = "") {
        const AnyArray array = read(text, columns);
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
        {"Title,,\n,,\na,b,c\nm,s,kg\n1,2,3\n", "int64 (3,) 1 2 3", "line 4: a row of text under"},
        {"Model,M5\nLength,1000\n\nTIME,CH1\n0,+1.5E-01\n", "float64 (2,) 0 0.15"},
        {"Author,Ann,Lab,X\n,,,\na,b,,\n1,2,,\n3,4,,\n", "int64 (2, 2) 1 2 3 4"},
        {"2024,,\na,b,c\n1,2,3\n", "int64 (3,) 1 2 3"},
        {"3D scan\n1.5,2\n", "float64 (2,) 1.5 2"},
        {"10Hz,20Hz\n1,2\n", "int64 (2,) 1 2"},
        {"true,Na\n1,2\n", "int64 (2,) 1 2"},
        {"\u20135\n1e1\n", "float64 (2,) -5 10"},
        {"a;b\n1\xa0"
         "234,5;2\n",
         "float64 (2,) 1234.5 2"},
        {"Results, run A\n1,2,3\n", "int64 (3,) 1 2 3", "line 1: a line that does not fit"},
        {"Temp\nOVER\n21.5\n", "float64 (1,) 21.5", "line 2: a row of text under"},
        {"Wert\n\n1,5\n2,25\n", "int64 (2, 2) 1 5 2 25", "line 3: this is read as several"},
        {"x\n\n1\n########\n2\n", "int64 (2,) 1 2", "line 4: a row that starts as a comment"},
        {"a,b\n,\n1,2\n", "int64 (2,) 1 2", "line 2: an empty row"},
        {"\"a\" \"b\"\n\"1\" 1.5 2\n", "float64 (3,) 1 1.5 2", "row numbers"},
        {"\"a\" \"b\"\n\"Ford\" 1.5 2\n", "float64 (1,) 1.5", "", ":a"},
        {"\"a\";\"b\"\n\"1\";\"2\";\n", "int64 (1,) 1", "", ":a"},
        {"# mass in kg\n# id mass age\n1 70.5 30\n", "float64 (1,) 70.5", "", ":mass"},
        {"# x y\n1\t2\n", "int64 (1,) 2", "", ":y"},
        {"#\ta\tb\n1\t2\t3\n", "int64 (1,) 2", "", ":a"},
        {"id,v\n#1,10\nA3,30\n", "int64 (1,) 30", "line 2: a row that starts as a comment", ":v"},
        {"Day,Rain\n5 Jan 2024,1.5\n6 Jan 2024,\n7 Jan 2024,\n", "float64 (3,) 1.5 nan nan", "empty cell",
         ":Rain"},
        {"Time Temp\n12:00 20,5\n12:01 21,5\n", "float64 (2,) 20.5 21.5", "", ":Temp"},
        {"id,tags,v\nA,1;2;3,5\nB,3;4;5,6\n", "int64 (2,) 5 6", "", ":v"},
        {"Channel,CH1\nUnit,V\nTIME,CH1\n0,1.5\n", "float64 (1,) 1.5", "", ":CH1"},
        {"t,v\ns,nA\n,Avg\n0,1\n", "int64 (1,) 1", "(2 in all)", ":v"},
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
        {"1\n\n2\n", "int64 (2,) 1 2", "line 2: an empty row"},
        {"1,2\n,\n3,4\n", "int64 (2, 2) 1 2 3 4", "line 2: an empty row"},
        {"1,234;5,678\n", "float64 (2,) 1.234 5.678", "not as thousands"},
        {"1.234;950\n", "float64 (2,) 1.234 950", "not as thousands"},
        {"100000000000000000000001\n", "float64 (1,) 1.0000000000000001e+23", "past 64 bits"},
        {",0,1\n0,5,6\n", "int64 (3,) 0 5 6", "row numbers"},
        {"0,1\n0.5,1.5\n", "float64 (2, 2) 0 1 0.5 1.5", "may be a header"},
        {"Samples,1\n1,2,3\n", "int64 (3,) 1 2 3", "line 1: a line that does not fit"},
        {"who,a,b\n\"x,\ny\",1,2\nz;1,3,4\n", "int64 (2, 2) 2 1 4 3", "", ":b, a"},
        {"who,\"a,b\",a\nx,1,2\n", "int64 (1,) 1", "", ":a,b"},
        {"# t v\n1 2\n3 4\n", "int64 (2,) 2 4", "", ":v"},
        {"land,2020,2021\nA,1,2\nB,3,4\n", "int64 (2,) 2 4", "", ":2021"},
        {"x\nx;y\n1,5;b\n", "float64 (1,) 1.5", "", ":x"},
        {"t: s,note\n,a\n2,\n", "float64 (2,) nan 2", "empty cell", ":t: s"},
        {"a,b\nm,s\n1,2\n", "int64 (1,) 2", "line 2: a row of text", ":b"},
        {"id,v\nA,1\n#2,2\n", "int64 (1,) 1", "line 3: a row that starts as a comment", ":v"},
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
        {"1,234\n5,678\n", "line 1, column 1: '1,234' is ambiguous"},
        {"950\n1,234\n", "line 2, column 2: the row has 2 cells"},
        {"price\n1,5\n2,25\n", "line 2, column 1: '1,5' is ambiguous"},
        {"1,05\n2,50\n", "is ambiguous"},
        {"1,000,000\n", "is ambiguous"},
        {"a,b\n5,\"1,234\"\n", "line 2, column 2 (b): '1,234' is ambiguous"},
        {"1,234\t5,678\n", "'1,234' is ambiguous"},
        {"1,234\t2.5\n", "'1,234' is ambiguous"},
        {"1,5;2.5\n", "column 2: '2.5' is ambiguous"},
        {"a,b\n1,234,5\n", "line 2: the row has 3 cells, but the header on line 1 has 2"},
        {"1,2\n3,4,5\n6,7\n", "line 2, column 3: the row has 3 cells, but the rows above have 2"},
        {"1 2 3\r\n\r\n4 5", "line 3, column 3: the row has 2 cells"},
        {"1,2,x\n4,5,6\n", "line 1, column 3: 'x' is not a number"},
        {"a,b\n1,2O\n3,4\n", "line 2, column 2 (b): '2O' is not a number"},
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
        {"\"Title\nx,y\n1,2\n", "line 1: a quote"},
        {"v,Date\n1.5,2024-01-01\n", "t.CSV:v, from"},
        {"1,2\nTotal,2\n", "line 2, column 1: 'Total'"},
        {"1\n12:30\n", "'12:30' is not"},
        {"1\n0x10\n", "'0x10' is not"},
        {"1\n1.2.3\n", "'1.2.3' is not"},
        {"1\n1e999\n", "that float64 can hold"},
        {"1,2\n\"3,4\n", "line 2, column 1: the quote that opens here is never closed"},
        {"who,n\nA,1\n", "t.CSV:n, from who, n"},
        {"id,x\n9007199254740993,0.5\n", "line 2, column 1 (id): this integer would lose digits"},
        {"mass,age\n1,2\n", "no column is named 'agee'; the names, nearest first, are age, mass", "",
         ":mass,agee"},
        {"a,a\n1,2\n", "several columns", "", ":a"},
        {"1,2\n3,4\n", "no header", "", ":a"},
        {"a,b\n\"x\ny\",1\nz,no\n", "line 4, column 2 (b): 'no'", "", ":b"},
        {"PK\3\4", "save the sheet as CSV"},
        {"\xFF\xFE\x31\0"sv, "UTF-16"},
        {"1\0,\0002\0"sv, "zero bytes"},
        {"\x1F\x8B", "compressed"},
        {"%%MatrixMarket matrix array real general\n1 1\n1\n", "must end in .mtx"},
    };
    for (const TableCase& each : cases)
        EXPECT_TRUE(refuses<FileError>([&] { read(each.text, each.columns); }, {"t.CSV", each.expected}))
            << each.text;
}

TEST_F(Table, LateRowsAreHeldToTheFirstOnes) {
    std::string start;
    for (int i = 0; i < 700000; ++i) start += "1;2\n";
    EXPECT_TRUE(refuses<FileError>([&] { read(start + "3\n"); }, {"line 700001, column 2"}));
    EXPECT_TRUE(
        refuses<FileError>([&] { read(start + "0,5;1.5\n"); }, {"line 700001, column 2", "ambiguous"}));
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
    for (const char* name : {"t.csv", "t.TSV", "t.txt", "t.mtx"}) {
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
