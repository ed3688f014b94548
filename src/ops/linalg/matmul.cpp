// What a product of matrices means: its checks, and how any operands become three batches.

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/gemm_launch.hpp"
#include "ops/linalg/products.hpp"
#include "ops/operands.hpp"

#include <cstdlib>

namespace clave {
namespace detail {
namespace {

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

void launch_in_segments(Gemm gemm, const Scaling& scaling) {
    const AnyView whole = gemm.c;
    const Shape& shape = whole.shape();
    const Shape flat(shape[0], shape[1] * shape[2]);
    const auto uninitialized = [&](const Shape& of) {
        return AnyArray::uninitialized(gemm.a.device(), whole.dtype(), of);
    };
    const AnyView parts = uninitialized({shape[0], gemm.segments, flat[1]});
    gemm.c = parts.reshape({shape[0] * gemm.segments, shape[1], shape[2]});
    launch_gemm(gemm, Scaling::none(whole.dtype()));
    if (whole.is_contiguous()) {
        AnyView sums = whole;
        Access::layout(sums) = dense_layout(flat, Access::layout(whole).offset);
        return add_segments(gemm.operation, parts, sums, scaling);
    }
    const AnyView sums = scaling.beta.is_zero() ? uninitialized(shape) : whole.clone();
    add_segments(gemm.operation, parts, sums.reshape(flat), scaling);
    whole.assign(sums);
}

void launch_matmul(std::string_view name, const AnyView& a, const AnyView& b, const AnyView& c,
                   const Scaling& scaling, Precision precision) {
    const std::uint64_t batch = c.shape().rank() == 3 ? c.shape()[0] : 1;
    Gemm gemm{name, as_batch(a, batch), as_batch(b, batch).transpose({1}, {2}), as_batch(c, batch),
              precision};
    // Kernels write along rows, so an output that lies the other way round is made as its transpose.
    if (const auto& strides = Access::layout(gemm.c).strides; std::abs(strides[1]) < std::abs(strides[2])) {
        std::swap(gemm.a, gemm.b);
        gemm.c = gemm.c.transpose({1}, {2});
    }
    if (std::min(gemm.c.shape()[1], gemm.c.shape()[2]) == 1) {
        const bool is_column = gemm.c.shape()[2] == 1;
        return launch_matvec(name, is_column ? gemm.a : gemm.b, without_axis(is_column ? gemm.b : gemm.a, 1),
                             without_axis(gemm.c, is_column ? 2 : 1), scaling);
    }
    gemm.segments = segments_for(gemm);
    if (gemm.segments == 1) return launch_gemm(gemm, scaling);
    launch_in_segments(std::move(gemm), scaling);
}

void matmul_into(std::string_view name, AnyExpr a, AnyExpr b, Precision precision,
                 const ProductTarget& target) {
    Invocation call = matmul_call(name, take(std::move(a)), take(std::move(b)), precision, &target);
    std::move(call).run_into(target.view);
}

}  // namespace

Shape matmul_shape(std::string_view name, const Shape& a, const Shape& b) {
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
    const std::uint64_t rows = a[a.rank() - 2];
    const std::uint64_t columns = b[b.rank() - 1];
    return a.rank() + b.rank() == 4 ? Shape(rows, columns)
                                    : Shape(a_batch == 1 ? b_batch : a_batch, rows, columns);
}

Invocation matmul_call(std::string_view name, const AnyExpr& left, const AnyExpr& right, Precision precision,
                       const ProductTarget* target) {
    const Shape& a = node_of(left, name)->shape();
    const Shape& b = node_of(right, name)->shape();
    const Shape shape = matmul_shape(name, a, b);
    const DType dtype = product_type(name, left, right, target != nullptr ? &target->view : nullptr);
    if (precision == Precision::tf32 && dtype != ScalarType::float32)
        fail("{}: TF32 is for float32, not {}", name, dtype);
    const auto run = [name, precision](auto factors, const AnyView& c, const Scaling& scaling) {
        launch_matmul(name, view_of(factors[0], name), view_of(factors[1], name), c, scaling, precision);
    };
    std::vector<Split> splits{{{0, Split::whole}, 0}, {{1, 0}, Split::summed}, {{Split::whole, 1}, 1}};
    if (shape.rank() == 3) splits = {{{batch_axis(a, 3, shape), batch_axis(b, 3, shape)}, 0}};
    return Multiplication{name, a, {dtype, shape}, run, std::move(splits), true}.of({left, right}, target);
}

AnyExpr lazy_matmul(const AnyExpr& a, const AnyExpr& b, Precision precision) {
    return matmul_call("matmul", a, b, precision).lazy();
}

}  // namespace detail

AnyArray matmul(const AnyExpr& a, const AnyExpr& b, Precision precision) {
    return detail::matmul_call("matmul", a, b, precision).run();
}

void matmul(AnyExpr a, AnyExpr b, Precision precision, const Out<AnyView>& result) {
    detail::matmul_into("matmul", std::move(a), std::move(b), precision, {result.target});
}

void gemm(const AnyExpr& alpha, AnyExpr a, AnyExpr b, const AnyExpr& beta, const AnyView& c,
          Precision precision) {
    detail::matmul_into("gemm", std::move(a), std::move(b), precision, {c, alpha, beta});
}

}  // namespace clave
