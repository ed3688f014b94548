#pragma once

// The first rows of a table, cut up and judged cell by cell.

#include "io/table/cells.hpp"
#include "io/table/spelling.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace clave::detail {

struct SampleRow {
    std::string_view text;  ///< with its line end
    std::uint64_t line = 0;
    bool is_comment = false;
    bool is_whole = true;  ///< false if the sample ends within it
    std::size_t cells = 0;
    std::size_t filled = 0;  ///< the cells up to the last that is not empty
    std::size_t numbers = 0;
    std::size_t missing = 0;  ///< NA and the like
    std::size_t texts = 0;
    std::size_t words = 0;  ///< the texts that do not start as a number does

    /// Whether it has no text and is not empty.
    bool is_numeric() const { return !is_comment && texts == 0 && filled != 0; }
};

struct Sample {
    /// Finds the separator, unless one is given. `ended` says that `text` runs to the end of the table.
    Sample(std::string_view text, std::uint64_t first_line, bool ended, char given);

    /// A comment's cells come without the sign that starts it.
    std::vector<Cell> cells_of(const SampleRow& row) const;

    char separator = ',';
    std::vector<SampleRow> rows;
};

}  // namespace clave::detail
