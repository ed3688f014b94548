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
    std::size_t neutral = 0;  ///< NA, True and the like, which may be values or names
    std::size_t texts = 0;
    std::size_t lettered = 0;  ///< the texts that have a letter
    std::size_t words = 0;     ///< those that are clearly no damaged number

    /// Whether it has no text and is not empty.
    bool is_numeric() const { return !is_comment && texts == 0 && filled != 0; }
    bool is_heading() const { return numbers == 0 && (words != 0 || lettered > 1); }
};

/// Whether a text has letters, and is not a number with a unit or a slip of the hand.
bool is_word(std::string_view text);

struct Sample {
    /// Finds the separator, unless one is given. `ended` says that `text` runs to the end of the table.
    Sample(std::string_view text, std::uint64_t first_line, bool ended, char given);

    /// Whether a row's cells are 0, 1, 2 ... after so many empty ones.
    bool counts_up(const SampleRow& row, std::size_t empty) const;

    char separator = ',';
    std::vector<SampleRow> rows;
};

}  // namespace clave::detail
