// Products in the registry: dense or sparse, in the types of the calling language.

#include "graph/build.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/products.hpp"
#include "ops/sparse/csr.hpp"
#include "registry/entry.hpp"
#include "runtime/context.hpp"

namespace clave::detail {
namespace {

/// That of `a * b`, or `float32` for such an output if only integers would make it wider.
DType type_of_product(const Arguments& given, const AnyExpr& a, const AnyExpr& b) {
    const std::string_view name = given.name();
    if (given.target() != nullptr && (a.dtype().is_inexact() || b.dtype().is_inexact()))
        return product_type(name, a, b, given.target());
    require_same_device(name, a.device(), b.device());
    const NodePtr both[] = {node_of(a, name), node_of(b, name)};
    return common_type(name, TypeRule::common, both, given.options().promotion).scalar;
}

/// The two dense factors, in the type of their product.
std::pair<AnyExpr, AnyExpr> factors_in(const Arguments& given) {
    const AnyExpr a = given.array_of(given.at(0));
    const AnyExpr b = given.array_of(given.at(1));
    const DType dtype = type_of_product(given, a, b);
    return {a.cast(dtype), b.cast(dtype)};
}

AnyExpr sparse_product(const Arguments& given) {
    const bool is_on_left = given.at(0).is<AnySparseMatrix>();
    const AnySparseMatrix& matrix = *given.at(is_on_left ? 0 : 1).get_if<AnySparseMatrix>();
    const Value& other = given.at(is_on_left ? 1 : 0);
    const auto* second = other.get_if<AnySparseMatrix>();
    const Shape shape = second != nullptr ? second->shape() : shape_of(other);
    const std::uint64_t inner = matrix.shape()[is_on_left ? 1 : 0];
    // Matrix Market keeps a vector as one column.
    const bool is_column = is_on_left && shape == Shape(inner, 1);
    if (second != nullptr || (!is_column && shape != Shape(inner))) {
        fail(
            "{}: cannot multiply shape {} by shape {}; it takes a sparse matrix and a vector whose inner "
            "extents agree",
            given.name(), is_on_left ? matrix.shape() : shape, is_on_left ? shape : matrix.shape());
    }
    AnyExpr vector = given.array_of(other).reshape(inner);
    vector = vector.cast(type_of_product(given, csr_of(matrix, given.name()).values, vector));
    const AnyExpr result = sparse_call("matvec", is_on_left ? matrix : matrix.transpose(), vector).lazy();
    return is_column ? result.reshape({result.shape()[0], 1}) : result;
}

bool has_sparse(const Arguments& given) {
    return given.at(0).is<AnySparseMatrix>() || given.at(1).is<AnySparseMatrix>();
}

AnyExpr matvec_of(const Arguments& given) {
    if (has_sparse(given)) return sparse_product(given);
    const auto [matrix, vector] = factors_in(given);
    return lazy_matvec(matrix, vector);
}

Precision precision_in(const Arguments& given) {
    return given.flag("tf32") ? Precision::tf32 : Precision::full;
}

AnyExpr matmul_of(const Arguments& given) {
    if (has_sparse(given)) return sparse_product(given);
    const auto [a, b] = factors_in(given);
    // TF32 is a permission, which only matrices of floats have a use for.
    const bool may_round = a.dtype().is_inexact() && a.shape().rank() > 1 && b.shape().rank() > 1;
    return lazy_matmul(a, b, may_round ? precision_in(given) : Precision::full);
}

AnyView gemv_of(const Arguments& given) {
    AnyView y = given.updated("y");
    const auto multiply = [&](auto&& a) {
        gemv(given.operand("alpha"), std::forward<decltype(a)>(a), given.array("x"), given.operand("beta"),
             y);
    };
    const auto* sparse = given["a"].get_if<AnySparseMatrix>();
    sparse != nullptr ? multiply(*sparse) : multiply(given.array("a"));
    return y;
}

AnyView gemm_of(const Arguments& given) {
    AnyView c = given.updated("c");
    gemm(given.operand("alpha"), given.array("a"), given.array("b"), given.operand("beta"), c,
         precision_in(given));
    return c;
}

const Entry matvec_entry(
    {"matvec", "matrix|a, vector|b, *, out=None",
     "An (m, n) matrix times an (n,) vector. With a dense matrix, either may be a batch."},
    matvec_of);

const Entry matmul_entry(
    {"matmul", "a, b, *, tf32=False, out=None",
     "`a @ b`, of vectors, matrices, batches that broadcast, or a sparse matrix and a vector. Integers stay "
     "exact. `tf32` lets tensor cores round floats to 11 bits."},
    matmul_of);

const Entry gemv_entry(
    {"gemv", "alpha, a, x, beta, &y",
     "`y = alpha * matvec(a, x) + beta * y`. Each factor is a number or an array of one item."},
    gemv_of);

const Entry gemm_entry(
    {"gemm", "alpha, a, b, beta, &c, *, tf32=False",
     "`c = alpha * matmul(a, b) + beta * c`. Each factor is a number or an array of one item."},
    gemm_of);

}  // namespace
}  // namespace clave::detail
