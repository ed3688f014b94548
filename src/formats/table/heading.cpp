// Tells titles, comments and the header from the data. Only a row that cannot be data is passed over; the
// reader meets, and refuses, any other.

#include "core/message.hpp"
#include "core/text.hpp"
#include "formats/table/sample.hpp"

#include <algorithm>
#include <set>

namespace clave::detail {
namespace {

using Names = std::vector<std::string>;

Names names_of(std::string_view row, const Dialect& dialect) {
    Names names;
    for (const Cell& cell : cells_in(row, dialect)) {
        std::string& name = names.emplace_back();
        for (std::size_t i = 0; i < cell.text.size(); ++i) {
            name += cell.text[i];
            if (cell.quoted && cell.text[i] == '"') ++i;
        }
    }
    while (!names.empty() && names.back().empty()) names.pop_back();
    return names;
}

/// Either may be the end of the rows.
struct Heading {
    RowAt header;
    RowAt data;  ///< the first row that is surely data
};

RowAt filled_from(const Sample& rows, RowAt row) {
    return std::ranges::find_if(row, rows.end(), &SampleRow::filled);
}

/// Whether a row has as many cells as the data, give or take empty ones at its end.
bool fits(const SampleRow& row, const SampleRow& data) {
    return !data.is_whole || (row.filled <= data.cells && row.cells >= data.filled);
}

/// R gives the column of row names no cell in the header. It quotes them, or else they count from 1.
bool lacks_row_names(const Sample& rows, RowAt row, RowAt data) {
    if (data == rows.end() || row->filled + 1 != data->filled || row->filled != row->cells) return false;
    const bool is_quoted = row->text.starts_with('"') && data->text.starts_with('"');
    // One name may be a title, over rows that quote every cell or none.
    if (row->filled < 2) return is_quoted && !trim(data->text).ends_with('"');
    return is_quoted ||
           (data->text.starts_with("1\t") && data + 1 != rows.end() && data[1].text.starts_with("2\t"));
}

/// A comment has names only if it can be cut into as many as the data has cells.
Names names_in(const Sample& rows, RowAt row, RowAt data, const Dialect& dialect) {
    Names names = names_of(row->text, dialect);
    if (lacks_row_names(rows, row, data)) names.emplace(names.begin());
    if (!row->is_comment) return names;
    if (data == rows.end()) return {};
    std::string_view bare = trim(row->text).substr(dialect.comment.size());
    bare.remove_prefix(std::min(bare.find_first_not_of("#%/ \t"), bare.size()));
    for (auto& each : {names_of(bare, dialect), names, names_of(bare, {' '})}) {
        if (!data->is_whole || (each.size() >= data->filled && each.size() <= data->cells)) return each;
    }
    return {};
}

/// The first row under a given header, or else without text. Failing that, one that shows best what is wrong.
RowAt find_data(const Sample& rows, const Survey& survey, bool may_grow) {
    if (survey.options.header || rows.empty()) return filled_from(rows, body_of(rows, survey));
    // A title may be a year.
    const auto next = filled_from(rows, rows.begin() + 1);
    const bool is_title = rows[0].filled == 1 && next != rows.end() && next->is_heading() && next->filled > 1;
    const auto data =
        std::ranges::find_if(is_title ? next : rows.begin(), rows.end(), &SampleRow::is_numeric);
    if (data != rows.end() || may_grow) return data;
    const auto later =
        std::ranges::find_if(rows.begin() + std::ssize(rows) / 2, rows.end(), &SampleRow::numbers);
    return std::ranges::find_if(rows, [&](const SampleRow& row) {
        return row.filled != 0 && !row.is_heading() && (later == rows.end() || row.cells == later->cells);
    });
}

/// With no columns picked, the header is the row that fits the data under it.
Heading heading_above(const Sample& rows, RowAt data, Survey& survey) {
    const bool is_given = survey.options.header.has_value();
    const bool is_spaced = survey.dialect.separator == ' ';
    auto header = rows.end();
    for (auto row = rows.begin(); row != data && data != rows.end(); ++row) {
        if (row->filled == 0 || !(is_given || row->is_heading())) continue;
        // Names right above rows of another width are a header that the data belies, unless they are prose.
        const bool is_indexed = row->filled + 1 == data->filled && trim(data->text).starts_with("0 ");
        const bool is_prose = is_spaced ? !is_indexed : row->has(", ") && !data->has(", ");
        const bool is_belied =
            !is_given && header == rows.end() && row + 1 == data && row->filled > 1 && !is_prose;
        if (fits(*row, *data) || lacks_row_names(rows, row, data) || is_belied) header = row;
    }
    if (header == rows.end()) return {header, data};
    // If a row further up names every column too, those under it may be units, or data that is damaged.
    for (auto row = header; row != rows.begin() && (--row)->filled != 0;) {
        const bool is_title = (data->filled == 1 && trim(row->text).find(' ') != std::string_view::npos) ||
                              (is_spaced ? row->has(": ") : row->has(", ") && !header->has(", "));
        if (row->is_heading() && fits(*row, *data) && row->filled >= data->filled && !is_title) header = row;
    }
    survey.names = names_in(rows, header, data, survey.dialect);
    return {header, data};
}

/// A title or a comment may hold the picked names too, so the last row that does before any value wins.
Heading heading_with(const Sample& rows, const Names& columns, Survey& survey) {
    const auto has_picked_value = [&](const SampleRow& row) {
        const std::vector<Cell> cells = cells_in(row.text, survey.dialect);
        return !row.is_comment && std::ranges::any_of(survey.picked, [&](std::size_t column) {
            return column < cells.size() && read_spelling(cells[column].text, survey.dialect).is_value();
        });
    };
    const bool is_given = survey.options.header.has_value();
    const auto end = is_given ? body_of(rows, survey) : rows.end();
    std::set<std::size_t> widths_with_numbers;
    auto header = rows.end();
    for (auto row = rows.begin(), next = row; row != end && row->is_whole; ++row) {
        const bool has_header = header != rows.end();
        if (row->filled == 0 && (!row->is_comment || (has_header && !header->is_comment))) continue;
        if (next <= row) next = filled_from(rows, row + 1);
        Names names = names_in(rows, row, next, survey.dialect);
        std::vector<std::size_t> found;
        for (const std::string& name : columns)
            found.push_back(std::ranges::find(names, name) - names.begin());
        // A row of data may hold a name too, as 3 or as a word beside numbers.
        const bool is_data =
            !is_given && row->numbers != 0 && (has_header || !widths_with_numbers.insert(row->cells).second);
        if (!is_data && std::ranges::max(found) < names.size()) {
            header = row;
            survey.names = std::move(names);
            survey.picked = found;
        } else if (has_header && (is_data || has_picked_value(*row))) {
            break;
        }
    }
    for (const std::size_t column : survey.picked) {
        if (std::ranges::count(survey.names, survey.names[column]) > 1)
            survey.refuse({header->line, column + 1}, "several columns have this name");
    }
    if (header == rows.end()) return {header, header};
    if (is_given) return {header, filled_from(rows, end)};
    const auto data = std::find_if(header + 1, end, has_picked_value);
    return {header, data != end ? data : filled_from(rows, header + 1)};
}

/// Reading starts above the data where a row may be data that is damaged.
RowAt start_of(const Sample& rows, Heading heading, const Survey& survey) {
    if (survey.options.header) return body_of(rows, survey);
    if (heading.header != rows.end()) return heading.header + 1;
    return std::find_if(rows.begin(), heading.data, [&](const SampleRow& row) {
        const bool is_prose = row.words > row.numbers || (row.words == row.numbers && row.starts_with_word);
        return row.filled != 0 && (fits(row, *heading.data) || !is_prose);
    });
}

/// A separator at the end of each row does not make a column, unless the header names one there.
std::size_t width_of(const Sample& rows, Heading heading, std::size_t named) {
    const auto [header, data] = heading;
    if (!data->is_whole || (header != rows.end() && std::max(header->cells, named) < data->filled))
        return named;
    std::size_t width = named;
    for (auto row = data; row != rows.end(); ++row)
        width = std::max(width, std::min(row->filled, data->cells));
    return width;
}

[[noreturn]] void refuse_names(const Sample& rows, const Names& columns, const Survey& survey) {
    auto header = rows.end();
    for (auto row = rows.begin(); row != rows.end() && row->numbers <= row->words; ++row) {
        if (row->words != 0 && (header == rows.end() || row->filled > header->filled)) header = row;
    }
    if (header >= (survey.options.header ? body_of(rows, survey) : rows.end()))
        fail<FileError>("'{}' has no header with a column '{}'", survey.file, legible(columns[0]));
    const Names names = names_of(header->text, survey.dialect);
    const auto absent = std::find_if(columns.begin(), columns.end() - 1, [&](const std::string& name) {
        return std::ranges::count(names, name) == 0;
    });
    survey.refuse({header->line}, "no column is named '{}'; the names, nearest first, are {}{}",
                  legible(*absent), listed(nearest_first(*absent, names)),
                  encoding_advice(survey.options, header->text));
}

/// Refuses a column that may only number the rows, and numbers that may name the columns.
void check_labels(const Sample& rows, Heading heading, const Survey& survey) {
    const auto data = heading.data;
    const char separator = survey.dialect.separator;
    const std::size_t named = survey.names.size();
    if (named == survey.width && named > 1 && survey.names[0].empty() && !data->text.starts_with(separator))
        survey.refuse({heading.header->line, 1},
                      "the column has no name, so it may only number the rows{}; or set {} to read it too",
                      survey.picking_advice(1), survey.option("header", data->line - 1));
    if (named >= data->filled || data->filled < 2 || data + 1 == rows.end()) return;
    const std::vector<Cell> cells = cells_in(data->text, survey.dialect);
    const std::size_t corner = cells[0].text.empty() ? 1 : 0;
    const auto counts = [&](double from, double step) {
        for (std::size_t i = corner; i < data->filled; ++i, from += step) {
            if (cells[i].text != fmt::format("{:.0f}", from)) return false;
        }
        return true;
    };
    const double year = read_spelling(cells[corner].text, survey.dialect).value;
    const bool are_years = year >= 1700 && year <= 2200 && data->filled > corner + 1 &&
                           (counts(year, 1) || counts(year, -1)) &&
                           std::ranges::any_of(data + 1, rows.end(), &SampleRow::has_fraction);
    // pandas heads columns that have no names with ,0,1,2.
    if (are_years || (corner == 1 && counts(0, 1) && data[1].text.starts_with(std::string{'0', separator})))
        survey.refuse({data->line}, "'{}' may name the columns; set {} if it does, or {} if it is data",
                      legible(trim(data->text)), survey.option("header", data->line),
                      survey.option("header", data->line - 1));
}

}  // namespace

bool find_heading(const Sample& rows, Survey& survey, bool joined, bool may_grow) {
    Names columns = survey.options.columns;
    Heading heading = columns.empty() ? heading_above(rows, find_data(rows, survey, may_grow), survey)
                                      : heading_with(rows, columns, survey);
    if (joined && survey.picked.empty()) {
        const auto parts = split(survey.options.columns[0], ",");
        if (!parts.empty()) columns.clear();
        for (const std::string_view part : parts) columns.emplace_back(trim(part));
        heading = heading_with(rows, columns, survey);
    }
    const bool has_data = heading.data != rows.end();
    if (!has_data && may_grow) return false;
    const auto start = has_data || !survey.picked.empty() ? start_of(rows, heading, survey) : rows.end();
    for (auto row = body_of(rows, survey); row < start && row->is_whole; ++row) {
        if (row->unclosed != 0) survey.refuse_quote({row->line, row->unclosed});
    }
    if (survey.picked.size() != columns.size()) refuse_names(rows, columns, survey);
    if (start == rows.end()) return false;
    if (!has_data) heading.data = start;  // comments, which the reader may find to be data
    survey.start_line = start->line;
    survey.data_line = heading.data->line;
    survey.width = width_of(rows, heading, survey.names.size());
    if (columns.empty() && !survey.options.header && heading.data->is_numeric())
        check_labels(rows, heading, survey);
    return true;
}

}  // namespace clave::detail
