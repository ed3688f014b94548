#pragma once

// The first rows of a table, cut up and judged cell by cell.

#include "formats/table/survey.hpp"

#include <algorithm>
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

using Sample = std::vector<SampleRow>;
using RowAt = Sample::const_iterator;

/// The first row under the lines that were given as the header.
inline RowAt body_of(const Sample& rows, const Survey& survey) {
    return std::ranges::upper_bound(rows, survey.options.header.value_or(0), {}, &SampleRow::line);
}

/// Finds the dialect's separator too, unless it has one. `ended` says that `text` runs to the table's end.
Sample take_sample(std::string_view text, std::uint64_t first_line, bool ended, Dialect& dialect);

/// Fills in the survey's names, columns and lines. False if the rows hold no data. While the sample
/// `may_grow`, that is no cause to refuse the table.
bool find_heading(const Sample& rows, Survey& survey, bool joined, bool may_grow);

}  // namespace clave::detail
