#include "text/sparse_functions.hpp"

#include "core/fail.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

bool is_sparse(const Value& value) { return std::holds_alternative<AnySparseMatrix>(value); }

AnyExpr product(std::span<const Value> sides, const Functions& functions) {
    const bool on_left = is_sparse(sides[0]);
    const auto& matrix = std::get<AnySparseMatrix>(sides[on_left ? 0 : 1]);
    const Value& other = sides[on_left ? 1 : 0];
    AnyExpr vector = is_sparse(other) ? AnyExpr() : functions.to_rows(other);
    if (!is_sparse(other) && vector.dtype().is_integer() && functions.real() == ScalarType::float32)
        vector = vector.cast(matrix.dtype());
    const Shape& shape = is_sparse(other) ? std::get<AnySparseMatrix>(other).shape() : vector.shape();
    // Matrix Market keeps a vector as one column.
    if (on_left && !is_sparse(other) && shape == Shape(matrix.shape()[1], 1)) {
        const AnyView column = AnyArray(functions.executor().whole(vector)).view().reshape(shape[0]);
        return matvec(matrix, column).view().reshape({matrix.shape()[0], 1});
    }
    if (shape != Shape(matrix.shape()[on_left ? 1 : 0])) {
        fail(
            "cannot multiply shape {} by shape {}: @ takes a sparse matrix and a vector whose inner extents "
            "agree",
            on_left ? matrix.shape() : shape, on_left ? shape : matrix.shape());
    }
    return functions.executor().sparse_product(on_left ? matrix : matrix.transpose(), vector);
}

}  // namespace

std::optional<Value> execute_sparse(const Instruction& instruction, std::span<const Value> values,
                                    const Functions& functions) {
    if (std::none_of(values.begin(), values.end(), is_sparse)) return std::nullopt;
    if (instruction.kind == Instruction::Kind::call && instruction.keywords.empty()) {
        const std::string_view name = instruction.name;
        if (name == "transpose" && values.size() == 1)
            return std::get<AnySparseMatrix>(values[0]).transpose();
        if ((name == "matmul" || name == "matvec" || name == "dot") && values.size() == 2)
            return product(values, functions);
    }
    for (const Value& value : values) require_dense(value);
    return std::nullopt;
}

void require_dense(const Value& value) {
    if (!is_sparse(value)) return;
    fail(
        "a sparse matrix, here of shape {}, is never made dense; it can only multiply a vector, as in "
        "A @ x, A.T @ x or x @ A",
        std::get<AnySparseMatrix>(value).shape());
}

}  // namespace clave::detail
