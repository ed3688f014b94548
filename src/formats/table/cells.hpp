#pragma once

// Cutting a table's text into cells.

#include <cstdint>
#include <string_view>
#include <vector>

namespace clave::detail {

struct Dialect {
    static constexpr char one_column = '\n';

    char separator = 0;          ///< ' ' stands for any run of spaces and tabs, and 0 for not known yet
    std::string_view comment{};  ///< as `LoadOptions` has it
    bool spaces_group = false;   ///< a space within a cell can only be a thousands separator
};

struct Cell {
    std::string_view text;  ///< without its quotes and the blanks around it
    bool quoted = false;
    bool unclosed = false;    ///< its quote ran to the end of the text, or to a stray one on a later line
    bool ends_row = false;    ///< the line's end was taken with it
    std::uint32_t lines = 0;  ///< line ends taken
};

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Removes a cell and what ends it from `text`.
Cell take_cell(std::string_view& text, const Dialect& dialect);

/// The cells of the first row.
std::vector<Cell> cells_in(std::string_view text, const Dialect& dialect);

/// Whether `text` starts with a comment's mark, and not with a spreadsheet's #N/A or the like.
bool starts_comment(std::string_view text, const Dialect& dialect);

}  // namespace clave::detail
