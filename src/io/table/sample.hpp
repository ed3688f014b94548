#pragma once

// The first rows of a table, cut up and judged cell by cell.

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
    bool starts_with_word = false;
    bool has_fraction = false;
    std::size_t unclosed = 0;  ///< the column, from 1, of a quote that is never closed
    std::size_t cells = 0;
    std::size_t filled = 0;  ///< the cells up to the last that is not empty
    std::size_t values = 0;
    std::size_t numbers = 0;  ///< the values but for NA, True and the like, which may be names
    std::size_t texts = 0;
    std::size_t words = 0;  ///< the texts that are clearly no damaged number

    bool is_numeric() const { return texts == 0 && filled != 0; }
    bool is_heading() const { return numbers == 0 && words != 0; }
    bool has(std::string_view part) const { return text.find(part) != std::string_view::npos; }
};

using RowAt = std::vector<SampleRow>::const_iterator;

struct Sample {
    /// Finds the separator, unless one is given. `ended` says that `text` runs to the end of the table.
    Sample(std::string_view text, std::uint64_t first_line, bool ended, Dialect given, std::uint64_t header);

    /// The first row under the lines that were given as the header.
    RowAt body() const;

    Dialect dialect;
    std::uint64_t header_lines;
    std::vector<SampleRow> rows;
};

}  // namespace clave::detail
