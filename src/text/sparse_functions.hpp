#pragma once

#include "text/functions.hpp"
#include "text/syntax.hpp"

namespace clave::detail {

/// The result of a step that takes a sparse matrix, or nothing if it takes none.
std::optional<Value> execute_sparse(const Instruction& instruction, std::span<const Value> values,
                                    const Functions& functions);

/// Refuses a sparse matrix, and says what can be done with one.
void require_dense(const Value& value);

}  // namespace clave::detail
