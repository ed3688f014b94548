#pragma once

#include <clave/eval.hpp>

#include <string>

namespace clave::cli {

/// A VALUE of the command line: a file, or an expression. `label` names it in an error.
AnyExpr read_value(const std::string& label, const std::string& text, const EvalOptions& options);

/// The item at a position of mapped numbers.
Number number_at(const AnyMapping& items, DType dtype, std::uint64_t position);

/// Prints a row a line, in digits that read back exactly.
void print_array(const AnyArray& array);

}  // namespace clave::cli
