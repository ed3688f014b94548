#include "io/table/sample.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

bool starts_as_number(std::string_view text) {
    const std::size_t first = text.find_first_not_of("+-.,$(<>~ \u20ac\u00a3\u2212");
    return text.starts_with('#') || (first != text.npos && is_digit(text[first]));
}

void count_cell(const Cell& cell, char separator, SampleRow& row) {
    const Spelling spelling = read_spelling(cell.text, separator);
    ++row.cells;
    if (spelling.kind != Spelling::Kind::empty || cell.quoted) row.filled = row.cells;
    row.numbers += spelling.is_number() ? 1 : 0;
    row.missing += spelling.kind == Spelling::Kind::missing ? 1 : 0;
    if (spelling.kind != Spelling::Kind::text) return;
    ++row.texts;
    row.words += starts_as_number(cell.text) ? 0 : 1;
}

std::vector<SampleRow> cut_rows(std::string_view text, std::uint64_t line, bool ended, char separator) {
    std::vector<SampleRow> rows;
    while (!text.empty()) {
        SampleRow& row = rows.emplace_back(SampleRow{text, line, starts_comment(text, separator)});
        if (row.is_comment) {
            take_line(text);
            ++line;
        }
        for (bool more = !row.is_comment; more;) {
            const Cell cell = take_cell(text, separator);
            line += cell.lines;
            more = !cell.ends_row;
            if (text.empty() && !ended) break;  // it may be cut short
            count_cell(cell, separator, row);
        }
        row.text.remove_suffix(text.size());
        row.is_whole = ended || !text.empty();
    }
    return rows;
}

/// How well a separator explains the rows: 0 if it parts none, or fewer than hold one number alone.
std::size_t merit(const std::vector<SampleRow>& rows) {
    std::size_t parted = 0;
    std::size_t numeric = 0;
    std::size_t single = 0;
    for (const SampleRow& row : rows) {
        if (row.numbers + row.missing == 0) continue;
        ++(row.cells > 1 ? parted : single);
        numeric += row.cells > 1 && row.is_numeric() ? 1 : 0;
    }
    return parted >= single ? parted + numeric : 0;
}

}  // namespace

Sample::Sample(std::string_view text, std::uint64_t first_line, bool ended, char given) {
    // Of two that do equally well, the one less likely to stand within a cell wins.
    std::size_t best = 0;
    for (const char each : given != 0 ? std::string_view(&given, 1) : "\t;,| ") {
        if (text.find(each) == text.npos && each != ',' && each != ' ' && given == 0) continue;
        std::vector<SampleRow> cut = cut_rows(text, first_line, ended, each);
        const std::size_t score = merit(cut);
        if (score <= best && !(best == 0 && (each == ',' || given != 0))) continue;
        best = score;
        separator = each;
        rows = std::move(cut);
    }
}

std::vector<Cell> Sample::cells_of(const SampleRow& row) const {
    std::string_view text = row.text;
    if (row.is_comment) text.remove_prefix(std::min(text.find_first_not_of("#%/ \t"), text.size()));
    std::vector<Cell> cells{take_cell(text, separator)};
    while (!cells.back().ends_row) cells.push_back(take_cell(text, separator));
    return cells;
}

}  // namespace clave::detail
