// Works out a table's form from its options and first rows, and refuses one that has two readings.

#include "core/file.hpp"
#include "core/text.hpp"
#include "io/arrays.hpp"
#include "io/table/heading.hpp"

#include <algorithm>
#include <cmath>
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
    std::string_view rest = text;
    const std::string_view line = take_line(rest);
    if (lower_case(line.substr(0, 4)) != "sep=" || line.size() < 6 || !is_line_end(line[5])) return 0;
    if (std::string_view(",;\t| ").find(line[4]) == std::string_view::npos) return 0;
    text = rest;
    return line[4];
}

void require_table_text(std::string_view text, const Remarks& remarks) {
    text = trim(text.substr(0, 1024));
    if (lower_case(text.substr(0, 16)).find("%matrixmarket") != std::string::npos)
        remarks.refuse({1}, "it starts a Matrix Market file, whose name must end in .mtx");
    if (text.find('\0') != text.npos && !is_padding(text.substr(text.find('\0'))))
        remarks.refuse({1}, "zero bytes show a binary file, or text that needs an option such as {}",
                       remarks.option("encoding", "utf-16le"));
}

/// What seems to part the cells may instead lie within one number on each line, as in 1,5 or 1 234.
bool is_one_column(const Sample& sample, const Remarks& remarks) {
    const char separator = sample.dialect.separator;
    if (separator != ',' && separator != ' ') return false;
    const auto first = std::find_if(sample.body(), sample.rows.end(), std::mem_fn(&SampleRow::is_numeric));
    auto parted = sample.rows.end();
    bool all_grouped = true;
    bool all_fractions = separator == ',';
    bool padded = false;          // a cell would be 05
    bool ends_in_zero = false;    // a fraction would be 1,50
    std::set<std::size_t> tails;  // the lengths after the first separator; 0 for a row that has none
    for (auto row = first; row != sample.rows.end() && row->is_whole; ++row) {
        if (row->filled == 0) continue;
        const std::string_view text = trim(row->text);
        const Spelling whole = read_spelling(text, {Dialect::one_column, sample.dialect.comment, true});
        if (!whole.is_value()) return false;
        const std::string_view tail = row->filled > 1 ? text.substr(text.find(separator) + 1) : "";
        if (!tail.empty() && parted == sample.rows.end()) parted = row;
        all_grouped = all_grouped && (whole.doubtful || whole.grouped);
        all_fractions = all_fractions && !whole.grouped;
        padded = padded || (tail.size() > 1 && tail[0] == '0' && is_digit(tail[1]));
        ends_in_zero = ends_in_zero || tail.ends_with('0');
        tails.insert(tail.size());
    }
    if (parted == sample.rows.end()) return false;
    if (separator == ',' && remarks.options.decimal == ",") return true;
    if (separator == ',' && remarks.options.decimal == "." && !all_grouped && !tails.contains(0))
        return false;

    const auto above = std::find_if(std::reverse_iterator(first), sample.rows.rend(),
                                    [](const SampleRow& row) { return row.filled != 0; });
    std::size_t names = above == sample.rows.rend() ? 0 : above->cells;
    if (names == 1) {
        const std::string_view name = cells_in(above->text, sample.dialect)[0].text;
        if (std::ranges::count(remarks.options.columns, name) != 0) return true;
        // It may be a title, but two columns are neither padded nor ragged. Failing that, one word is a name
        // if the fractions are as a spreadsheet writes them: of several lengths, with no zero at the end.
        const bool is_proved = padded || tails.contains(0);
        const bool is_shortest = tails.size() > 1 && !ends_in_zero;
        if (above.base() == first && all_fractions && !all_grouped &&
            (is_proved || (is_shortest && name.find_first_of(" :") == name.npos)))
            return true;
        // An empty row sets a title apart, unless one follows every row.
        const bool is_apart =
            trim(above.base()->text).empty() && first + 1 != sample.rows.end() && first[1].filled != 0;
        if (is_apart && all_fractions && !is_proved && !is_shortest) names = 0;
    }
    // Two names show two columns, but not if they are one name with a comma or a space in it.
    const bool is_doubtful = names == parted->cells
                                 ? above->has(", ") || (padded && (separator == ' ' || tails.size() > 1))
                                 : names == 1 || padded || (all_grouped && parted->cells == 2) ||
                                       (separator == ',' && format_of(remarks.file) == ".tsv");
    if (!is_doubtful) return false;
    remarks.refuse(
        {parted->line},
        "'{}' is ambiguous: it may be several cells or one number; set {} for several, or {} for one",
        legible(trim(parted->text)), remarks.option("separator", separator == ' ' ? "space" : ","),
        remarks.option("separator", "none"));
}

/// Refuses numbers that may name the columns, and a column that may only number the rows.
void check_labels(const Sample& sample, const Heading& heading, const Remarks& remarks) {
    const auto first = heading.first();
    if (remarks.survey.names.size() == heading.width() && heading.width() > 1 &&
        remarks.survey.names[0].empty() && !first->text.starts_with(sample.dialect.separator)) {
        remarks.refuse(
            {heading.start()[-1].line, 1},
            "the column has no name, so it may only number the rows, as pandas and R do{}; or set {} "
            "to read it too",
            remarks.picking_advice(1), remarks.option("header", first->line - 1));
    }
    if (remarks.survey.names.size() >= first->filled || first->filled < 2 || first + 1 == sample.rows.end())
        return;
    const std::vector<Cell> cells = cells_in(first->text, sample.dialect);
    const std::size_t corner = cells[0].text.empty() ? 1 : 0;
    const double from = read_spelling(cells[corner].text, sample.dialect).value;
    const auto counts_by = [&](double step) {
        for (std::size_t i = corner; i < first->filled; ++i) {
            if (cells[i].text != fmt::format("{}", from + step * static_cast<double>(i - corner)))
                return false;
        }
        return from == std::floor(from);
    };
    const bool fractions_follow =
        std::any_of(first + 1, sample.rows.end(), std::mem_fn(&SampleRow::has_fraction));
    const bool are_years = from >= 1700 && from <= 2200 && first->filled > corner + 1 && fractions_follow &&
                           (counts_by(1) || counts_by(-1));
    // pandas heads columns that have no names with ,0,1,2.
    const bool are_positions = corner == 1 && from == 0 && counts_by(1) &&
                               first[1].text.starts_with(std::string{'0', sample.dialect.separator});
    if (!are_years && !are_positions) return;
    remarks.refuse({first->line}, "'{}' may name the columns; set {} if it does, or {} if it is data",
                   legible(trim(first->text)), remarks.option("header", first->line),
                   remarks.option("header", first->line - 1));
}

/// Text such as a version has points too, so in columns that are not picked they count only between commas.
Notation notation_of(const Sample& sample, RowAt first, const Survey& survey, std::string_view given) {
    Notation notation(sample.dialect.separator, given);
    Notation others = notation;
    std::vector<int> kinds;  // by column: 1 if it has a cell such as 950, and 2 if one such as 1.234
    bool may_group = sample.dialect.separator != ',' || survey.width == 1;
    for (auto row = first; row != sample.rows.end(); ++row) {
        if (row->numbers == 0) continue;
        const std::vector<Cell> cells = cells_in(row->text, sample.dialect);
        kinds.resize(std::max(kinds.size(), row->cells));
        for (std::size_t i = 0; i < row->cells; ++i) {
            const Spelling cell = read_spelling(cells[i].text, sample.dialect);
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
    const bool others_tell = others.mark() == ',' || sample.dialect.separator == ',';
    return notation.mark() == 0 && others_tell ? others : notation;
}

}  // namespace

Survey survey_table(TextInput& input, const LoadOptions& options, bool joined) {
    Survey survey;
    const Remarks remarks{options, input.name(), survey};
    require_table_text(input.unread, remarks);
    const std::vector<std::string>& columns = options.columns;
    std::vector<std::string> parts;
    if (joined) {
        for (const std::string_view part : split(columns[0], ",")) parts.emplace_back(trim(part));
    }
    Dialect given = dialect_of(options);
    const char declared = take_separator_line(input.unread);
    if (given.separator == 0) given.separator = declared;
    for (std::size_t bytes = least_sample;; bytes *= 8) {
        input.require(bytes);
        const bool ended = input.unread.size() <= bytes;
        const auto cut = [&](const Dialect& dialect) {
            return Sample(input.unread.substr(0, bytes), declared != 0 ? 2 : 1, ended, dialect,
                          options.header.value_or(0));
        };
        Sample sample = cut(given);
        survey = Survey();
        if (given.separator == 0 && is_one_column(sample, remarks))
            sample = cut({Dialect::one_column, given.comment, true});
        Heading heading(sample, survey, remarks);
        bool found = columns.empty()
                         ? heading.find_data()
                         : heading.find_header(columns) || (!parts.empty() && heading.find_header(parts));
        const auto mixed =
            std::ranges::count_if(sample.rows, [](const SampleRow& row) { return row.numbers != 0; });
        const bool has_data = heading.first() != sample.rows.end();
        if (!has_data && !ended && (mixed < 100 || options.header) && bytes < most_sample) continue;
        if (!found && columns.empty() && !options.header) found = heading.find_damaged_data();

        const auto start = found ? heading.start() : sample.rows.end();
        for (auto row = sample.body(); row < start && row->is_whole; ++row) {
            if (row->unclosed != 0) remarks.refuse_quote({row->line, row->unclosed});
        }
        if (!found && !columns.empty()) heading.refuse_names(parts.empty() ? columns : parts);
        if (start == sample.rows.end()) {
            fail<FileError>("'{}' holds no numbers{}", input.name(),
                            ended ? "" : " in its first " + size_text(most_sample));
        }
        if (columns.empty() && !options.header && heading.first()->is_numeric())
            check_labels(sample, heading, remarks);
        input.unread = {start->text.begin(), input.unread.end()};
        survey.dialect = sample.dialect;
        survey.width = heading.width();
        survey.notation = notation_of(sample, heading.first(), survey, options.decimal);
        survey.line = start->line;
        if (heading.first() != sample.rows.end()) survey.data_line = heading.first()->line;
        return survey;
    }
}

}  // namespace clave::detail
