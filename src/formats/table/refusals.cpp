#include "core/text.hpp"
#include "formats/table/survey.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// How to pass over what is no data: as a column of text, a part of the heading, or a note. May be empty.
std::string skipping_advice(const Survey& survey, std::uint64_t line, std::string_view row) {
    const std::vector<Cell> cells = cells_in(row, survey.dialect);
    const auto is_number = [&](const Cell& cell) {
        return read_spelling(cell.text, survey.dialect).is_number();
    };
    const std::size_t number = std::ranges::find_if(cells, is_number) - cells.begin();
    std::string picking = cells.size() == survey.width ? survey.picking_advice(number) : "";
    if (line == survey.data_line) return picking;
    if (line < survey.data_line)
        return fmt::format("{}; if the data starts on line {}, set {}", picking, survey.data_line,
                           survey.option("header", survey.data_line - 1));
    const std::string_view label = cells[0].text.substr(0, cells[0].text.find_first_of(" :"));
    if (!is_identifier(label) || cells[0].quoted || (number != cells.size() && !survey.picked.empty()))
        return {};
    return "; if the row is a note or a total, delete it or set " + survey.option("comment", legible(label));
}

}  // namespace

std::string Survey::where(TextPlace place) const {
    std::string text = fmt::format("{}, line {}", file, place.line);
    if (place.column == 0) return text;
    text += fmt::format(", column {}", place.column);
    const bool named = place.column <= names.size() && !names[place.column - 1].empty();
    return named ? fmt::format("{} ({})", text, legible(names[place.column - 1])) : text;
}

std::string Survey::picking_advice(std::size_t column) const {
    if (!picked.empty() || column >= names.size() || names[column].empty()) return {};
    return fmt::format("; pick the columns of numbers, as in {}:{}, from {}",
                       file == "standard input" ? "-" : file, legible(names[column]), listed(names));
}

void Survey::refuse_quote(TextPlace place) const {
    refuse(place, "the quote that opens here is never closed");
}

void Survey::refuse_text(TextPlace place, std::string_view cell, std::string_view row) const {
    const char separator = dialect.separator;
    const std::string sign =
        separator == '\t' ? "tab" : (separator == ' ' ? "space" : std::string{separator});
    if (read_spelling(cell, {separator, "", true}).is_number())
        refuse(place, "'{}' is one number only if its spaces group thousands; if so, set {}", legible(cell),
               option("separator", sign));
    refuse(place, "'{}' is not a number{}{}", legible(cell), encoding_advice(options, cell),
           skipping_advice(*this, place.line, row));
}

void Survey::refuse_width(std::uint64_t line, std::size_t cells, std::string_view row) const {
    const bool is_headed = !names.empty() && line <= data_line;
    std::string fix = skipping_advice(*this, line, row);
    if (fix.empty() && (dialect.separator == ',' || dialect.separator == ' ') && cells + width == 3)
        fix = "; if each row is one number, set " + option("separator", "none");
    if (names.empty() ? line == start_line + 1 && cells > width : line == data_line && picked.empty())
        fix += "; if the line above is a title, set " + option("header", line - 1);
    refuse({line, std::min(cells, width) + 1}, "the row has {} cell{}, but {} {}{}", cells,
           cells == 1 ? "" : "s", is_headed ? "the header has" : "the other rows have", width, fix);
}

void Survey::refuse_doubtful(TextPlace place, std::string_view cell) const {
    refuse(place, "'{}' is ambiguous: its mark may start decimals or group thousands; set {} or {}",
           legible(cell), option("decimal", "."), option("decimal", ","));
}

// Where the first column is read, a marked row cannot be data, unless it is a spreadsheet's ####.
void Survey::check_comment(std::uint64_t line, std::string_view comment) const {
    if (!options.comment.empty()) return;
    comment = trim(comment);
    const std::string_view mark = comment.substr(0, comment[0] == '/' ? 2 : 1);
    if (width == 1 && comment.size() >= 3 && comment.find_first_not_of('#') == comment.npos)
        refuse({line}, "'{}' may be a number too wide for its cell; if it is a comment, set {}",
               legible(comment), option("comment", mark));
    if (picked.empty() || std::ranges::count(picked, 0U) != 0) return;
    std::vector<Cell> cells = cells_in(comment, dialect);
    while (cells.size() > width && cells.back().text.empty()) cells.pop_back();
    if (cells.size() != width) return;
    const auto is_value = [&](std::size_t i) { return read_spelling(cells[i].text, dialect).is_value(); };
    const bool is_prose = dialect.separator == ' ' || std::ranges::none_of(picked, is_value);
    if (is_prose && comment.substr(mark.size()).starts_with(' ')) return;
    refuse({line}, "'{}' may be a comment or data; set {} to skip such rows, or {} to read them",
           legible(comment), option("comment", mark), option("comment", "none"));
}

void Survey::check_label(std::uint64_t line, std::string_view row) const {
    const auto begin = std::ranges::find_if(row, [](char c) { return c != ' ' && c != '"'; }) - row.begin();
    if (!options.comment.empty() || lower_case(row.substr(begin, 5)) != "total") return;
    const std::string_view label = take_cell(row, dialect).text;
    if (label.size() > 6) return;
    refuse({line}, "the row may add up the others; set {} to skip it, or {} to read it",
           option("comment", legible(label)), option("comment", "none"));
}

}  // namespace clave::detail
