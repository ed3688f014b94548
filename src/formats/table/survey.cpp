// Works out a table's form from its options and first rows, and refuses one that has two readings.

#include "core/file.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "formats/arrays.hpp"
#include "formats/table/sample.hpp"

#include <algorithm>
#include <set>

namespace clave::detail {
namespace {

constexpr std::size_t least_sample = 128 << 10;
constexpr std::size_t most_sample = 8 << 20;

Dialect dialect_of(const LoadOptions& options) {
    std::string_view separator = options.separator;
    if (separator == "tab" || separator == "\\t") separator = "\t";
    if (separator == "space") separator = " ";
    if (separator == "none") separator = {&Dialect::one_column, 1};
    const auto starts_number = [](std::string_view text) {
        return text.find_first_of("0123456789+-.\"") == 0;
    };
    if (separator.size() > 1 || starts_number(separator) || is_identifier(separator))
        fail("load: the separator is a sign such as ; or else tab, space or none, not '{}'",
             legible(separator));
    if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",")
        fail("load: the decimal mark is . or , and not '{}'", legible(options.decimal));
    if (starts_number(options.comment) || trim(options.comment) != options.comment)
        fail("load: '{}' cannot mark a comment, since a row of numbers may start so",
             legible(options.comment));
    return {separator.empty() ? '\0' : separator[0], options.comment, !separator.empty()};
}

/// Takes the `sep=;` with which Excel lets a file name its separator.
char take_separator_line(std::string_view& text) {
    const std::string start = lower_case(text.substr(0, 6));
    if (!start.starts_with("sep=") || start.find_first_of(",;\t| ") != 4 || !is_line_end(start.back()))
        return 0;
    return take_line(text)[4];
}

void require_table_text(std::string_view text, const Survey& survey) {
    text = trim(text.substr(0, 1024));
    if (lower_case(text.substr(0, 16)).find("%matrixmarket") != std::string::npos)
        survey.refuse({1}, "it starts a Matrix Market file, whose name must end in .mtx");
    if (text.find('\0') != text.npos && !is_padding(text.substr(text.find('\0'))))
        survey.refuse({1}, "zero bytes show a binary file, or text that needs an option such as {}",
                      survey.option("encoding", "utf-16le"));
}

/// What seems to part the cells may instead lie within one number on each line, as in 1,5 or 1 234.
bool is_one_column(const Sample& rows, const Survey& survey) {
    const char separator = survey.dialect.separator;
    if (separator != ',' && separator != ' ') return false;
    const auto first = std::ranges::find_if(body_of(rows, survey), rows.end(), &SampleRow::is_numeric);
    const auto parted = std::find_if(first, rows.end(), [](const SampleRow& row) { return row.filled > 1; });
    if (parted == rows.end() || !parted->is_whole) return false;
    bool all_grouped = true;
    bool all_fractions = separator == ',';
    bool padded = false;          // a cell would be 05
    bool ends_in_zero = false;    // a fraction would be 1,50
    std::set<std::size_t> tails;  // the lengths after the first separator; 0 for a row that has none
    for (auto row = first; row != rows.end() && row->is_whole; ++row) {
        if (row->filled == 0) continue;
        const std::string_view text = trim(row->text);
        const Spelling whole = read_spelling(text, {Dialect::one_column, survey.dialect.comment, true});
        if (!whole.is_value()) return false;
        const std::string_view tail = row->filled > 1 ? text.substr(text.find(separator) + 1) : "";
        all_grouped = all_grouped && (whole.doubtful || whole.grouped);
        all_fractions = all_fractions && !whole.grouped;
        padded = padded || (tail.size() > 1 && tail[0] == '0' && is_digit(tail[1]));
        ends_in_zero = ends_in_zero || tail.ends_with('0');
        tails.insert(tail.size());
    }
    if (separator == ',' && survey.options.decimal == ",") return true;
    if (separator == ',' && survey.options.decimal == "." && !all_grouped && !tails.contains(0)) return false;

    const auto above = std::ranges::find_if(std::reverse_iterator(first), rows.rend(), &SampleRow::filled);
    std::size_t names = above == rows.rend() ? 0 : above->cells;
    if (names == 1) {
        const std::string_view name = cells_in(above->text, survey.dialect)[0].text;
        if (std::ranges::count(survey.options.columns, name) != 0) return true;
        // It may be a title, but two columns are neither padded nor ragged. Failing that, one word is a name
        // if the fractions are as a spreadsheet writes them: of several lengths, with no zero at the end.
        const bool is_proved = padded || tails.contains(0);
        const bool is_shortest = tails.size() > 1 && !ends_in_zero;
        if (above.base() == first && all_fractions && !all_grouped &&
            (is_proved || (is_shortest && name.find_first_of(" :") == name.npos)))
            return true;
        // An empty row sets a title apart, unless one follows every row.
        const bool follows_gap =
            trim(above.base()->text).empty() && first + 1 != rows.end() && first[1].filled != 0;
        if (follows_gap && all_fractions && !is_proved && !is_shortest) names = 0;
    }
    // Two names show two columns, but not if they are one name with a comma or a space in it.
    const bool is_doubtful = names == parted->cells
                                 ? above->has(", ") || (padded && (separator == ' ' || tails.size() > 1))
                                 : names == 1 || padded || (all_grouped && parted->cells == 2) ||
                                       (separator == ',' && format_of(survey.file) == ".tsv");
    if (!is_doubtful) return false;
    survey.refuse({parted->line},
                  "'{}' is ambiguous: set {} if it is several cells, or {} if it is one number",
                  legible(trim(parted->text)), survey.option("separator", separator == ' ' ? "space" : ","),
                  survey.option("separator", "none"));
}

/// Text such as a version has points too, so in columns that are not picked they count only between commas.
Notation notation_of(const Sample& rows, const Survey& survey) {
    const char given = survey.options.decimal[0];
    Notation notation(survey.dialect.separator, given);
    Notation others = notation;
    std::vector<int> kinds;  // by column: 1 if it has a cell such as 950, and 2 if one such as 1.234
    bool may_group = survey.dialect.separator != ',' || survey.width == 1;
    for (const SampleRow& row : rows) {
        if (row.line < survey.data_line || row.numbers == 0) continue;
        const std::vector<Cell> cells = cells_in(row.text, survey.dialect);
        kinds.resize(std::max(kinds.size(), row.cells));
        for (std::size_t i = 0; i < row.cells; ++i) {
            const Spelling cell = read_spelling(cells[i].text, survey.dialect);
            const bool is_read = survey.picked.empty() || std::ranges::count(survey.picked, i) != 0;
            (is_read ? notation : others).learn(cell, cells[i].quoted);
            if (!is_read || !cell.is_number()) continue;
            kinds[i] |= cell.doubtful ? 2 : 1;
            may_group =
                may_group && (cell.doubtful || (cell.kind == Spelling::Kind::whole && cell.magnitude < 1000));
        }
    }
    // Then a point is as doubtful as between semicolons.
    if (may_group && std::ranges::count(kinds, 3) != 0 && others.mark() == 0) return Notation(';', given);
    const bool others_tell = others.mark() == ',' || survey.dialect.separator == ',';
    return notation.mark() == 0 && others_tell ? others : notation;
}

}  // namespace

Survey survey_table(TextInput& input, const LoadOptions& options, bool joined) {
    Survey given{options, input.name(), dialect_of(options)};
    require_table_text(input.unread, given);
    const char declared = take_separator_line(input.unread);
    if (given.dialect.separator == 0) given.dialect.separator = declared;
    const std::uint64_t line = declared != 0 ? 2 : 1;
    for (std::size_t bytes = least_sample;; bytes *= 8) {
        input.require(bytes);
        const bool ended = input.unread.size() <= bytes;
        Survey survey = given;
        Sample rows = take_sample(input.unread.substr(0, bytes), line, ended, survey.dialect);
        if (given.dialect.separator == 0 && is_one_column(rows, survey)) {
            survey.dialect = {Dialect::one_column, options.comment, true};
            rows = take_sample(input.unread.substr(0, bytes), line, ended, survey.dialect);
        }
        // Many rows of numbers among text are data that cannot be read, and no long heading.
        const auto mixed = std::ranges::count_if(rows, &SampleRow::numbers);
        const bool may_grow = !ended && (mixed < 100 || options.header) && bytes < most_sample;
        if (find_heading(rows, survey, joined, may_grow)) {
            survey.notation = notation_of(rows, survey);
            const auto start = std::ranges::find(rows, survey.start_line, &SampleRow::line);
            input.unread = {start->text.begin(), input.unread.end()};
            return survey;
        }
        if (!may_grow)
            fail<FileError>("'{}' holds no numbers{}", input.name(),
                            ended ? "" : " in its first " + size_text(bytes));
    }
}

}  // namespace clave::detail
