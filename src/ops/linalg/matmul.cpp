// What a product of matrices means: its checks, and how any operands become a batch of matrices.

#include <clave/reduce.hpp>

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/linalg/gemm_launch.hpp"
#include "ops/linalg/products.hpp"
#include "ops/operands.hpp"

#include <cstdlib>

namespace clave {
namespace detail {
namespace {

/// A batch times one matrix is one tall product, if each of its own has more outputs than this,
constexpr std::uint64_t most_outputs_alone = 256;
/// and they have so many rows between them.
constexpr std::uint64_t least_joined_rows = 16;

/// How many last axes of each factor are not the batch's. A vector lacks the axis of rows or of columns.
std::array<int, 2> own_axes(const Shape& a, const Shape& b) {
    return {std::min(a.rank(), 2), std::min(b.rank(), 2)};
}

/// The first matrix of a batch. An axis that it lacks has one item.
AnyView first_matrix(AnyView view, bool has_rows, bool has_columns) {
    Layout& layout = Access::layout(view);
    const int last = layout.shape.rank() - 1;
    const int row_axis = has_columns ? last - 1 : last;
    layout = {{has_rows ? layout.shape[row_axis] : 1, has_columns ? layout.shape[last] : 1},
              {has_rows ? layout.strides[row_axis] : 0, has_columns ? layout.strides[last] : 0},
              layout.offset};
    return view;
}

/// A matrix of one row (axis 0) or one column (axis 1), as a vector.
AnyView without_axis(AnyView matrix, int axis) {
    Layout& layout = Access::layout(matrix);
    layout = {layout.shape[1 - axis], {layout.strides[1 - axis]}, layout.offset};
    return matrix;
}

/// Makes the product that of its output's transpose.
void turn(Gemm& gemm) {
    std::swap(gemm.a, gemm.b);
    gemm.c = gemm.c.transpose();
    gemm.batch = gemm.batch.with_factors_swapped();
}

/// Matrices that follow each other and share their right factor become one, whose tiles are fuller.
void join_rows(Gemm& gemm) {
    const Batch& batch = gemm.batch;
    const std::uint64_t rows = gemm.c.shape()[0];
    const auto row_stride = [&](const AnyView& matrix, Batch::Operand operand) {
        return rows == 1 ? batch.stride(operand) : Access::layout(matrix).strides[0];
    };
    const std::int64_t strides[] = {row_stride(gemm.a, Batch::left), row_stride(gemm.c, Batch::output)};
    if (batch.count() == 1 || gemm.c.size() <= most_outputs_alone ||
        batch.count() * rows < least_joined_rows || !batch.is_one_matrix(rows, strides[0], strides[1]))
        return;
    for (AnyView* matrix : {&gemm.a, &gemm.c}) {
        Layout& layout = Access::layout(*matrix);
        layout.shape = {batch.count() * rows, layout.shape[1]};
        layout.strides[0] = strides[matrix == &gemm.a ? 0 : 1];
    }
    gemm.batch = {};
}

void launch_in_segments(Gemm gemm, const Scaling& scaling) {
    const AnyView first = gemm.c;
    const Batch batch = gemm.batch;
    const DType sum = sum_type(gemm.a.dtype());
    const AnyView parts =
        AnyArray::uninitialized(gemm.a.device(), sum, {batch.count(), gemm.segments, first.size()});
    gemm.c = make_view(Access::storage(parts), sum, dense_layout(first.shape()));
    gemm.batch = batch.with_dense(Batch::output, 0);
    launch_gemm(gemm, Scaling::none(sum));

    // Where an output's rows do not follow each other, they are added up as a further axis of the batch.
    const Layout& layout = Access::layout(first);
    const auto columns = static_cast<std::int64_t>(first.shape()[1]);
    const Batch matrices =
        batch.with_dense(Batch::left, gemm.segments * first.size()).with_dense(Batch::right, 0);
    const bool is_flat = layout.strides[0] == columns * layout.strides[1];
    AnyView line = first;
    Access::layout(line) = {is_flat ? first.size() : first.shape()[1], {layout.strides[1]}, layout.offset};
    const Layout segments{{line.size(), gemm.segments}, {1, static_cast<std::int64_t>(first.size())}, 0};
    add_segments(
        gemm.operation, make_view(Access::storage(parts), sum, segments), line,
        is_flat ? matrices : matrices.with_last_axis(first.shape()[0], {columns, 0, layout.strides[0]}),
        scaling);
}

bool are_vectors(const AnyExpr& a, const AnyExpr& b) {
    return node_of(a, "matmul")->shape().rank() == 1 && node_of(b, "matmul")->shape().rank() == 1;
}

Shape matmul_shape(std::string_view name, const Shape& a, const Shape& b) {
    const auto refuse = [&](std::string_view why) {
        fail("{}: cannot multiply shape {} by shape {}; {}", name, a, b, why);
    };
    const auto own = own_axes(a, b);
    if (own[0] == 0 || own[1] == 0) refuse("it takes vectors, matrices and batches of matrices");
    if (a[a.rank() - 1] != b[b.rank() - own[1]])
        refuse("the first must have as many columns as the second has rows");
    const std::uint64_t rows = a[a.rank() - own[0]];
    const std::uint64_t columns = b[b.rank() - 1];
    if (own[0] != own[1]) return batch_shape(name, a, b, own, {own[0] == 2 ? rows : columns});
    return own[0] == 2 ? batch_shape(name, a, b, own, {rows, columns}) : batch_shape(name, a, b, own, {});
}

std::vector<Split> matmul_splits(const Shape& a, const Shape& b) {
    const auto own = own_axes(a, b);
    std::vector<Split> splits = batch_splits(a, b, own);
    if (own[0] == 2) splits.push_back({{-2, Split::whole}, -own[1]});
    splits.push_back({{-1, -own[1]}, Split::summed});
    if (own[1] == 2) splits.push_back({{Split::whole, -1}, -1});
    return splits;
}

DType matmul_type(std::string_view name, const AnyExpr& a, const AnyExpr& b, Precision precision,
                  const AnyView* output) {
    const DType dtype = product_type(name, a, b, output);
    if (precision == Precision::tf32 && dtype != ScalarType::float32)
        fail("{}: TF32 is for float32, not {}", name, dtype);
    return dtype;
}

/// A reduction, which fuses with the work before it too.
AnyExpr inner_product(const AnyExpr& a, const AnyExpr& b, Precision precision, const AnyView* output) {
    matmul_shape("matmul", a.shape(), b.shape());
    const DType dtype = matmul_type("matmul", a, b, precision, output);
    const bool is_logical = dtype == ScalarType::boolean;
    const auto factor = [&](const AnyExpr& value) {
        return value.cast(dtype).cast(is_logical ? dtype : sum_type(dtype));
    };
    const AnyExpr terms = AnyExpr::call("multiply", {factor(a), factor(b)});
    return reduction(terms, is_logical ? Reduction::any : Reduction::sum, {Axis{0}}).cast(dtype);
}

Invocation matmul_call(std::string_view name, const AnyExpr& left, const AnyExpr& right, Precision precision,
                       const ProductTarget* target = nullptr) {
    const Shape& a = node_of(left, name)->shape();
    const Shape& b = node_of(right, name)->shape();
    const Shape shape = matmul_shape(name, a, b);
    const DType dtype =
        matmul_type(name, left, right, precision, target != nullptr ? &target->view : nullptr);
    const auto run = [name, precision](auto factors, const AnyView& c, const Scaling& scaling) {
        launch_matmul(name, view_of(factors[0], name), view_of(factors[1], name), c, scaling, precision);
    };
    std::vector factors{without_repeats(left, 2), without_repeats(right, 2)};
    std::vector<Split> splits = matmul_splits(factors[0].shape(), factors[1].shape());
    return Multiplication{name, {a, b}, {dtype, shape}, run, std::move(splits), true}.of(std::move(factors),
                                                                                         target);
}

void matmul_into(std::string_view name, AnyExpr a, AnyExpr b, Precision precision,
                 const ProductTarget& target) {
    Invocation call = matmul_call(name, take(std::move(a)), take(std::move(b)), precision, &target);
    std::move(call).run_into(target.view);
}

}  // namespace

void launch_matmul(std::string_view name, AnyView a, AnyView b, const AnyView& c, const Scaling& scaling,
                   Precision precision, std::uint64_t least_segments) {
    const auto [left, right] = own_axes(a.shape(), b.shape());
    if (right == 1 || b.shape()[b.shape().rank() - 1] == 1) {
        b = packed_if_cheap(b, a.size());
    } else if (left == 1 || a.shape()[a.shape().rank() - 2] == 1) {
        a = packed_if_cheap(a, b.size());
    }
    Gemm gemm{name,
              first_matrix(a, left == 2, true),
              first_matrix(b, true, right == 2).transpose(),
              first_matrix(c, left == 2, right == 2),
              Batch({leading_axes(a, left), leading_axes(b, right), leading_axes(c, left + right - 2)}),
              precision};
    join_rows(gemm);
    const std::uint64_t rows = gemm.c.shape()[0];
    const std::uint64_t columns = gemm.c.shape()[1];
    if (std::min(rows, columns) == 1) {
        if (columns != 1) turn(gemm);
        return launch_matvec(name, gemm.a, without_axis(gemm.b, 0), without_axis(gemm.c, 1), gemm.batch,
                             scaling);
    }
    // Kernels write along rows, so an output that lies the other way round is made as its transpose.
    if (const auto& strides = Access::layout(gemm.c).strides; std::abs(strides[0]) < std::abs(strides[1]))
        turn(gemm);
    if (least_segments > 1) gemm.segment_step = 32;
    gemm.segments = segments_for(gemm, least_segments);
    if (gemm.segments == 1) return launch_gemm(gemm, scaling);
    launch_in_segments(std::move(gemm), scaling);
}

AnyExpr lazy_matmul(const AnyExpr& a, const AnyExpr& b, Precision precision) {
    if (are_vectors(a, b)) return inner_product(a, b, precision, nullptr);
    return matmul_call("matmul", a, b, precision).lazy();
}

}  // namespace detail

AnyArray matmul(const AnyExpr& a, const AnyExpr& b, Precision precision) {
    if (detail::are_vectors(a, b)) return AnyArray(detail::inner_product(a, b, precision, nullptr));
    return detail::matmul_call("matmul", a, b, precision).run();
}

void matmul(AnyExpr a, AnyExpr b, Precision precision, const Out<AnyView>& result) {
    using namespace detail;
    if (!are_vectors(a, b))
        return matmul_into("matmul", std::move(a), std::move(b), precision, {result.target});
    AnyExpr product = inner_product(take(std::move(a)), take(std::move(b)), precision, &result.target);
    require_output("matmul", result.target, product.device(), product.dtype(), product.shape());
    result.target.assign(std::move(product));
}

void gemm(const AnyExpr& alpha, AnyExpr a, AnyExpr b, const AnyExpr& beta, const AnyView& c,
          Precision precision) {
    detail::matmul_into("gemm", std::move(a), std::move(b), precision, {c, alpha, beta});
}

}  // namespace clave
