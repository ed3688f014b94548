#include "io/table/remarks.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {

std::string Remarks::where(Place place) const {
    std::string text = fmt::format("{}, line {}", file, place.line);
    if (place.column == 0) return text;
    text += fmt::format(", column {}", place.column);
    const bool named = place.column <= survey.names.size() && !survey.names[place.column - 1].empty();
    return named ? fmt::format("{} ({})", text, legible(survey.names[place.column - 1])) : text;
}

std::string Remarks::picking_advice(std::size_t column) const {
    if (!survey.picked.empty() || column >= survey.names.size() || survey.names[column].empty()) return {};
    return fmt::format("; pick the columns of numbers, as in {}:{}, from {}",
                       file == "standard input" ? "-" : file, legible(survey.names[column]),
                       listed(survey.names));
}

/// How to pass over what is no data: as a column of text, a part of the heading, or a note.
std::string Remarks::skipping_advice(std::uint64_t line, std::string_view row, bool is_first) const {
    const std::vector<Cell> cells = cells_in(row, survey.dialect);
    const auto is_number = [&](const Cell& cell) {
        return read_spelling(cell.text, survey.dialect).is_number();
    };
    const std::size_t number = std::ranges::find_if(cells, is_number) - cells.begin();
    if (is_first) {
        std::string picking = cells.size() == survey.width ? picking_advice(number) : "";
        if (line >= survey.data_line) return picking;
        return fmt::format("{}; if the data starts on line {}, set {}", picking, survey.data_line,
                           option("header", survey.data_line - 1));
    }
    const std::string_view label = cells[0].text.substr(0, cells[0].text.find_first_of(" :"));
    if (!is_identifier(label) || cells[0].quoted || (number != cells.size() && !survey.picked.empty()))
        return {};
    return "; if the row is a note or a total, delete it or set " + option("comment", legible(label));
}

void Remarks::refuse_quote(Place place) const { refuse(place, "the quote that opens here is never closed"); }

void Remarks::refuse_text(Place place, std::string_view cell, std::string_view row, bool is_first) const {
    const char separator = survey.dialect.separator;
    const std::string sign =
        separator == '\t' ? "tab" : (separator == ' ' ? "space" : std::string{separator});
    if (read_spelling(cell, {separator, "", true}).is_number())
        refuse(place, "'{}' is one number only if its spaces group thousands; if so, set {}", legible(cell),
               option("separator", sign));
    refuse(place, "'{}' is not a number{}{}", legible(cell), encoding_advice(options, cell),
           skipping_advice(place.line, row, is_first));
}

void Remarks::refuse_width(std::uint64_t line, std::size_t cells, std::string_view row, bool is_first) const {
    const bool is_headed = is_first && !survey.names.empty();
    const bool may_be_one = survey.dialect.separator == ',' || survey.dialect.separator == ' ';
    std::string fix = skipping_advice(line, row, is_first);
    if (fix.empty() && may_be_one && cells + survey.width == 3)
        fix = "; if each row is one number, set " + option("separator", "none");
    if (survey.names.empty() && line == survey.line + 1 && cells > survey.width)
        fix += "; if the line above is not data, set " + option("header", survey.line);
    if (is_headed && line == survey.data_line && survey.picked.empty())
        fix = "; if that is a title, set " + option("header", line - 1);
    refuse({line, std::min(cells, survey.width) + 1}, "the row has {} cell{}, but {} {}{}", cells,
           cells == 1 ? "" : "s", is_headed ? "the header has" : "the other rows have", survey.width, fix);
}

void Remarks::refuse_mark(Place place, std::string_view cell, bool is_doubtful) const {
    if (!is_doubtful)
        refuse(place, "'{}' disagrees with the table's decimal mark, '{}'", legible(cell),
               survey.notation.mark());
    refuse(place, "'{}' is ambiguous: its mark may start decimals or group thousands; set {} or {}",
           legible(cell), option("decimal", "."), option("decimal", ","));
}

// Where the first column is read, a row that starts with a mark cannot be data, unless it is a spreadsheet's
// ####.
void Remarks::check_comment(std::uint64_t line, std::string_view comment) const {
    if (!options.comment.empty()) return;
    comment = trim(comment);
    const std::string_view mark = comment.substr(0, comment[0] == '/' ? 2 : 1);
    if (survey.width == 1 && comment.size() >= 3 && comment.find_first_not_of('#') == comment.npos)
        refuse({line}, "'{}' may be a number too wide for its cell; if it is a comment, set {}",
               legible(comment), option("comment", mark));
    if (survey.picked.empty() || std::ranges::count(survey.picked, 0U) != 0) return;
    std::vector<Cell> cells = cells_in(comment, survey.dialect);
    while (cells.size() > survey.width && cells.back().text.empty()) cells.pop_back();
    if (cells.size() != survey.width) return;
    const auto is_value = [&](std::size_t i) {
        return read_spelling(cells[i].text, survey.dialect).is_value();
    };
    const bool is_prose = survey.dialect.separator == ' ' || std::ranges::none_of(survey.picked, is_value);
    if (is_prose && comment.substr(mark.size()).starts_with(' ')) return;
    refuse({line}, "'{}' may be a comment or data; set {} to skip such rows, or {} to read them",
           legible(comment), option("comment", mark), option("comment", "none"));
}

void Remarks::check_label(std::uint64_t line, std::string_view row) const {
    if (!options.comment.empty() || lower_case(row.substr(0, 5)) != "total") return;
    const std::string_view label = take_cell(row, survey.dialect).text;
    if (label.size() > 6) return;
    refuse({line}, "the row may add up the others; set {} to skip it, or {} to read it",
           option("comment", legible(label)), option("comment", "none"));
}

}  // namespace clave::detail
