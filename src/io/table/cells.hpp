#pragma once

// Cutting a table's text into cells. A separator of ' ' stands for any run of spaces and tabs.

#include <cstdint>
#include <string_view>
#include <vector>

namespace clave::detail {

struct Cell {
    std::string_view text;  ///< without its quotes and the blanks around it
    bool quoted = false;
    bool unclosed = false;    ///< its quote ran to the end of the text, or to a stray one on a later line
    bool ends_row = false;    ///< the line's end was taken with it
    std::uint32_t lines = 0;  ///< line ends taken
};

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
/// Ctrl-Z ends some files from Windows.
constexpr bool is_cell_blank(char c, char separator) {
    return c == ' ' || c == '\x1a' || (c == '\t' && separator != '\t');
}

/// Removes a cell and what ends it from `text`.
Cell take_cell(std::string_view& text, char separator);

/// The cells of the first row.
std::vector<Cell> cells_in(std::string_view text, char separator);

/// Whether the first line of `text` starts with #, % or //, and not with a spreadsheet's #N/A or the like.
bool starts_comment(std::string_view text, char separator);

}  // namespace clave::detail
