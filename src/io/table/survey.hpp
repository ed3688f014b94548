#pragma once

#include "io/table/remarks.hpp"
#include "io/table/spelling.hpp"
#include "io/text_input.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// What a table's first rows show. The reader holds every later row to it.
struct Survey {
    char separator;
    Notation notation;
    std::uint64_t line;               ///< where reading starts
    std::size_t width;                ///< 0 if the first row is too long to have been seen whole
    std::vector<std::size_t> picked;  ///< the columns asked for, counted from 0
};

/// Leaves `input` at the first row of data, and gives `remarks` the columns' names. With `joined`, the one
/// name in `columns` may be several, between commas.
Survey survey_table(TextInput& input, std::span<const std::string> columns, bool joined, Remarks& remarks);

}  // namespace clave::detail
