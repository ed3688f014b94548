// Products in the registry: what `@` means for each pair of ranks and types.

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
    if (given.target() != nullptr && (a.dtype().is_float() || b.dtype().is_float()))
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

/// With a new axis of one item before the last `after`.
AnyExpr with_new_axis(const AnyExpr& value, int after) {
    std::vector<std::uint64_t> extents(value.shape().begin(), value.shape().end());
    extents.insert(extents.end() - after, 1);
    return value.reshape(Shape(extents));
}

/// One fused reduction, which keeps integers exact. They wrap in their own type, and bools add as `or`.
AnyExpr summed_products(const AnyExpr& a, const AnyExpr& b, Axis axis) {
    const Reduction how = a.dtype() == ScalarType::boolean ? Reduction::any : Reduction::sum;
    return reduction(AnyExpr::call("multiply", {a, b}), how, {axis}).cast(a.dtype());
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
    return is_column ? with_new_axis(result, 0) : result;
}

bool has_sparse(const Arguments& given) {
    return given.at(0).is<AnySparseMatrix>() || given.at(1).is<AnySparseMatrix>();
}

/// Of factors of one type.
AnyExpr times_vector(const AnyExpr& matrix, const AnyExpr& vector) {
    if (matrix.dtype().is_float()) return matvec_call("matvec", matrix, vector).lazy();
    matvec_shape("matvec", matrix.shape(), vector.shape());
    return summed_products(matrix, with_new_axis(vector, 1), {-1});
}

AnyExpr matvec_of(const Arguments& given) {
    if (has_sparse(given)) return sparse_product(given);
    const auto [matrix, vector] = factors_in(given);
    return times_vector(matrix, vector);
}

Precision precision_in(const Arguments& given) {
    return given.flag("tf32") ? Precision::tf32 : Precision::full;
}

AnyExpr matmul_of(const Arguments& given) {
    if (has_sparse(given)) return sparse_product(given);
    const auto [a, b] = factors_in(given);
    const Precision precision = precision_in(given);
    const int left = a.shape().rank();
    const int right = b.shape().rank();
    if (left < 1 || left > 3 || right < 1 || right > 3 ||
        a.shape()[left - 1] != b.shape()[std::max(right - 2, 0)]) {
        fail(
            "matmul: cannot multiply shape {} by shape {}; @ takes vectors, matrices and batches of matrices "
            "whose inner extents agree",
            a.shape(), b.shape());
    }
    if (right == 1) return left == 1 ? summed_products(a, b, {0}) : times_vector(a, b);
    if (left == 1) return times_vector(b.transpose({-2}, {-1}), a);
    if (a.dtype().is_float()) return matmul_call("matmul", a, b, precision).lazy();
    matmul_shape("matmul", a.shape(), b.shape());
    return summed_products(with_new_axis(a, 0), with_new_axis(b, 2), {-2});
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
     "`a @ b`, of vectors, matrices, batches of rank 3, or a sparse matrix and a vector. Integers stay "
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
