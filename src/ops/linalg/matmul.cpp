// What a product of matrices means: its checks, and how any operands become three batches.

#include <clave/matmul.hpp>
#include <clave/reduce.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/gemm_launch.hpp"
#include "ops/operands.hpp"

#include <cstdlib>

namespace clave {
namespace detail {
namespace {

/// The type and shape of a product.
struct ProductKind {
    DType dtype;
    Shape shape;
};

ProductKind check_operands(std::string_view name, const AnyExpr& left, const AnyExpr& right,
                           Precision precision, const AnyView* output = nullptr) {
    const Shape& a = node_of(left, name)->shape();
    const Shape& b = node_of(right, name)->shape();
    const auto refuse = [&](std::string_view why) {
        fail("{}: cannot multiply shape {} by shape {}; {}", name, a, b, why);
    };
    if (a.rank() < 2 || a.rank() > 3 || b.rank() < 2 || b.rank() > 3)
        refuse("it takes matrices, or batches of them with rank 3, and matvec takes a vector");
    if (a[a.rank() - 1] != b[b.rank() - 2])
        refuse("the first must have as many columns as the second has rows");
    const std::uint64_t a_batch = a.rank() == 3 ? a[0] : 1;
    const std::uint64_t b_batch = b.rank() == 3 ? b[0] : 1;
    if (a_batch != b_batch && a_batch != 1 && b_batch != 1) refuse("the batches differ in length");

    require_same_device(name, left.device(), right.device());
    const DType dtype = product_type(name, left, right, output);
    if (precision == Precision::tf32 && dtype != ScalarType::float32)
        fail("{}: TF32 is for float32, not {}", name, dtype);
    const std::uint64_t rows = a[a.rank() - 2];
    const std::uint64_t columns = b[b.rank() - 1];
    return {dtype, a.rank() + b.rank() == 4 ? Shape(rows, columns)
                                            : Shape(a_batch == 1 ? b_batch : a_batch, rows, columns)};
}

AnyView as_batch(AnyView view, std::uint64_t batch) {
    Layout& layout = Access::layout(view);
    const int rank = layout.shape.rank();
    layout = {{batch, layout.shape[rank - 2], layout.shape[rank - 1]},
              {rank == 3 && layout.shape[0] > 1 ? layout.strides[0] : 0, layout.strides[rank - 2],
               layout.strides[rank - 1]},
              layout.offset};
    return view;
}

/// A batch of matrices of one row (axis 1) or one column (axis 2), as a batch of vectors.
AnyView without_axis(AnyView view, int axis) {
    Layout& layout = Access::layout(view);
    layout = {{layout.shape[0], layout.shape[3 - axis]},
              {layout.strides[0], layout.strides[3 - axis]},
              layout.offset};
    return view;
}

void multiply(std::string_view name, const AnyExpr& alpha, const AnyExpr& a, const AnyExpr& b,
              const AnyExpr& beta, const AnyView& c, Precision precision) {
    const auto [dtype, shape] = check_operands(name, a, b, precision, &c);
    require_target(name, c, a.device(), dtype);
    if (c.shape() != shape) {
        fail("{}: shape {} times shape {} gives shape {}, but the output has shape {}", name, a.shape(),
             b.shape(), shape, c.shape());
    }
    const Coefficient scale(name, "alpha", alpha, c);
    const Coefficient kept(name, "beta", beta, c);
    if (c.size() == 0) return;

    const std::uint64_t batch = shape.rank() == 3 ? shape[0] : 1;
    const auto operand = [&](const AnyExpr& value) {
        const AnyView view = view_of(value.cast(c.dtype()), name);
        return as_batch(may_overlap(view, c) ? view.clone().view() : view, batch);
    };
    Gemm gemm{name, operand(a), operand(b).transpose({1}, {2}), as_batch(c, batch), precision};
    // Kernels write along rows, so an output that lies the other way round is made as its transpose.
    if (const auto& strides = Access::layout(gemm.c).strides; std::abs(strides[1]) < std::abs(strides[2])) {
        std::swap(gemm.a, gemm.b);
        gemm.c = gemm.c.transpose({1}, {2});
    }
    if (std::min(gemm.c.shape()[1], gemm.c.shape()[2]) == 1) {
        const bool is_column = gemm.c.shape()[2] == 1;
        return gemv(alpha, is_column ? gemm.a : gemm.b, without_axis(is_column ? gemm.b : gemm.a, 1), beta,
                    without_axis(gemm.c, is_column ? 2 : 1));
    }
    gemm.segments = segments_for(gemm);
    if (gemm.segments == 1) {
        launch_gemm(gemm, scale, kept);
        return mark_written(c);
    }
    const AnyView whole = gemm.c;
    const AnyView parts = AnyArray::uninitialized(c.device(), dtype,
                                                  {batch, gemm.segments, whole.shape()[1], whole.shape()[2]});
    gemm.c = parts.reshape({batch * gemm.segments, whole.shape()[1], whole.shape()[2]});
    launch_gemm(gemm, scale, Coefficient(name, "beta", 0, c));
    const AnyArray sums = reduce(parts, Reduction::sum, {Axis{1}});
    const AnyExpr factor = beta.device()
                               ? AnyExpr(view_of(beta.cast(dtype), name).reshape({}))
                               : make_expr(full_node(c.device(), {}, node_of(beta.cast(dtype), name)->value));
    whole.assign(AnyExpr::call(
        "where", {AnyExpr::call("equal", {factor, 0}), sums, AnyExpr::call("fma", {factor, whole, sums})}));
}

}  // namespace
}  // namespace detail

AnyArray matmul(const AnyExpr& a, const AnyExpr& b, Precision precision) {
    const auto [dtype, shape] = detail::check_operands("matmul", a, b, precision);
    AnyArray result = AnyArray::uninitialized(a.device(), dtype, shape);
    matmul(a, b, precision, out(result));
    return result;
}

void matmul(const AnyExpr& a, const AnyExpr& b, Precision precision, const Out<AnyView>& result) {
    detail::multiply("matmul", 1, a, b, 0, result.target, precision);
}

void gemm(const AnyExpr& alpha, const AnyExpr& a, const AnyExpr& b, const AnyExpr& beta, const AnyView& c,
          Precision precision) {
    detail::multiply("gemm", alpha, a, b, beta, c, precision);
}

}  // namespace clave
