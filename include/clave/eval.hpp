#pragma once

#include <clave/any_expr.hpp>
#include <clave/sparse.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clave {

/// A name in expression text, and the array, view, expression or number that it stands for.
struct Binding {
    std::string name;
    AnyExpr value;
};

/// A name that stands for a sparse matrix, which the text may transpose and multiply by a vector.
struct SparseBinding {
    std::string name;
    AnySparseMatrix value;
};

/// How `eval` reads its text, and where it works.
struct EvalOptions {
    /// Where arrays written in the text are made. By default the bindings' device, or else the best one.
    Device device{};
    /// The type of fractional numbers in the text, and of integers where a float is needed.
    /// A device without doubles always uses `float32`.
    ScalarType real = ScalarType::float64;
    /// Random arrays that name no seed get seeds that follow from this one.
    std::uint64_t seed = 0;
    /// If given, the source of each kernel that runs is added to it, once.
    std::vector<std::string>* kernels = nullptr;
    /// If given, a result that is a sparse matrix is put here and an empty array is returned. Else it is
    /// refused.
    AnySparseMatrix* sparse_result = nullptr;
    /// If given, each schedule that runs is described at its end, as by `explain`.
    std::string* schedule = nullptr;
};

/// Evaluates an expression in Python's syntax, such as `A @ x + sin(b)`.
CLAVE_API AnyArray eval(std::string_view text, const std::vector<Binding>& bindings = {},
                        const EvalOptions& options = {});

/// The same, but it runs only what building needs: the result can fuse with more, and a plain number stays
/// one.
CLAVE_API AnyExpr eval_lazily(std::string_view text, const std::vector<Binding>& bindings = {},
                              const EvalOptions& options = {});

/// Both again, with names for sparse matrices too.
CLAVE_API AnyArray eval(std::string_view text, const std::vector<Binding>& bindings,
                        const std::vector<SparseBinding>& sparse, const EvalOptions& options);
CLAVE_API AnyExpr eval_lazily(std::string_view text, const std::vector<Binding>& bindings,
                              const std::vector<SparseBinding>& sparse, const EvalOptions& options);

}  // namespace clave
