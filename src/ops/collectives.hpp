#pragma once

// What ranks must know of a call whose pieces depend on each other, to run it between them.

#include <clave/scan.hpp>
#include <clave/sort.hpp>
#include <clave/sparse.hpp>

namespace clave::detail {

/// The operands are the values, then the heads if it has them, and then the initial item if there is one.
struct ScanCall {
    Combiner combine;
    bool is_exclusive = false;
    bool has_heads = false;
};

/// The operands are the keys and perhaps the values, and so are the results.
struct SortCall {
    Order order = Order::ascending;
};

/// The last operand is the vector.
struct SparseProductCall {
    AnySparseMatrix matrix;
};

}  // namespace clave::detail
