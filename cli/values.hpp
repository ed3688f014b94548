#pragma once

#include <clave/eval.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace clave::cli {

bool names_a_file(const std::string& text);
/// Only such a file is read in pieces.
bool names_a_npy_file(const std::string& text);
/// Only NumPy's files give their numbers a type; those of a text file are as untyped as an expression's.
bool names_a_typed_file(const std::string& text);

/// A VALUE of the command line: a file, or an expression over the bindings. `label` names it in an error.
AnyArray read_array(const std::string& label, const std::string& text, const std::vector<Binding>& bindings,
                    const EvalOptions& options);

/// The same, except that a single number in text stays a plain one, to take the type of the array that it
/// meets. A lazy expression takes no memory, but is computed again at each use.
AnyExpr read_value(const std::string& label, const std::string& text, const EvalOptions& options,
                   bool is_lazy = false);

/// The type in which to read what becomes items of `wanted`. Floats ask for `float32` where there is no
/// wider.
ScalarType real_for(const Device& device, DType wanted);

/// The item at a position of mapped numbers.
Number number_at(const AnyMapping& items, DType dtype, std::uint64_t position);

/// The two sides of NAME=VALUE.
std::pair<std::string, std::string> name_and_value(const std::string& word);

/// The pieces between commas, without spaces around them.
std::vector<std::string> comma_separated(const std::string& text);

/// `x`, if the whole text is `function(x)`.
std::optional<std::string> call_argument(const std::string& text, const std::string& function);

}  // namespace clave::cli
