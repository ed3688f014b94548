#include "core/embedded.hpp"
#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/linalg/epilogue.hpp"
#include "ops/linalg/matvec_plan.hpp"
#include "ops/linalg/products.hpp"
#include "ops/linalg/tuning.hpp"
#include "ops/operands.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace clave {
namespace detail {
namespace {

std::int64_t stride_of(const AnyView& view, int axis) {
    return view.shape()[axis] <= 1 ? 0 : Access::layout(view).strides[axis];
}

/// The first matrix or vector of a batch.
AnyView last_axes(AnyView view, int count) {
    Layout& layout = Access::layout(view);
    const int dropped = layout.shape.rank() - count;
    std::shift_left(layout.strides, layout.strides + layout.shape.rank(), dropped);
    layout.shape = Shape(std::span(layout.shape.begin() + dropped, layout.shape.end()));
    return view;
}

/// The first matrix and vectors of a batch. Without an `x`, the rows are summed as they are.
struct Matvec {
    std::string_view operation;
    const AnyView& a;
    const AnyView* x;
    const AnyView& y;
    const Batch& batch;
    const Scaling& scaling;

    MatvecProblem problem() const {
        MatvecStrides vector;
        if (x != nullptr)
            vector = {Access::layout(*x).offset, batch.stride_bits(Batch::right), 0, stride_of(*x, 0)};
        return {a.dtype().size(),
                sum_type(a.dtype()).size(),
                batch.count(),
                a.shape()[0],
                a.shape()[1],
                {Access::layout(a).offset, batch.stride_bits(Batch::left), stride_of(a, 0), stride_of(a, 1)},
                vector,
                scaling.epilogue != nullptr};
    }
};

void launch_product(const Matvec& product, const MatvecPlan& plan, const MatvecProblem& problem) {
    const std::string_view operation = product.operation;
    const Batch& batch = product.batch;
    const AnyView* x = product.x;
    std::string head = fmt::format("// {}\n{}{}", plan.file, plan.definitions, batch.definitions());
    const DType dtype = product.a.dtype();
    if (dtype.is_complex() || dtype != sum_type(dtype))
        head += fmt::format("#define HAS_X {:d}\n", x != nullptr);
    const auto title = [&] {
        return x != nullptr ? std::string(operation) : step_title(operation, "combine");
    };
    const auto source = [&] {
        return fmt::format("{}{}{}", head, embedded("ops/linalg/matvec.cl"), embedded(plan.file));
    };
    const Ending ending(operation, product.a, product.y.dtype(), product.scaling, Ending::Places::flat);
    Launch launch(ending.kernel(head, "matvec", source, title));
    launch.describe([&] {
        const std::uint64_t vectors = x != nullptr ? bytes_of(*x) * batch.distinct(Batch::right) : 0;
        return ending.work({title(), bytes_of(product.a) * batch.distinct(Batch::left) + vectors},
                           bytes_of(product.y) * batch.count() * plan.segments);
    });
    launch.arg(problem.batches).arg(problem.rows).arg(problem.columns);
    launch.arg(plan.segments).arg(plan.segment_length);
    add_array(launch, product.a, Use::read, operation).arg(batch.stride(Batch::left));
    launch.arg(problem.a.row).arg(problem.a.column);
    x != nullptr ? add_array(launch, *x, Use::read, operation) : launch.arg(cl_mem{}).arg(std::int64_t{-1});
    launch.arg(batch.stride(Batch::right)).arg(problem.x.column);
    ending.add_output(launch, product.y).arg(batch.stride(Batch::output)).arg(stride_of(product.y, 0));
    batch.add_to(launch);
    ending.add_to(launch);
    for (const std::uint64_t argument : plan.arguments) launch.arg(argument);
    launch.run(plan.groups, plan.group_size);
}

void run_passes(const Matvec& product) {
    const MatvecProblem problem = product.problem();
    Tuned& tuned = storage_of(product.a, product.operation)
                       .context()
                       .tuned(matvec_tuning::family, problem.batches * problem.rows * problem.columns);
    const TuningScope scope(tuned);
    const Tuning& tuning = tuned.tuning;
    const MatvecPlan plan =
        product.x != nullptr ? plan_matvec(problem, tuning) : plan_matvec_by_columns(problem, tuning);
    if (plan.segments == 1) return launch_product(product, plan, problem);

    const DType sum = sum_type(product.a.dtype());
    const AnyView all =
        AnyArray::uninitialized(product.a.device(), sum, {problem.batches, plan.segments, problem.rows});
    const std::uint64_t distance = plan.segments * problem.rows;
    launch_product({product.operation, product.a, product.x, last_axes(all, 1),
                    product.batch.with_dense(Batch::output, distance), Scaling::none(sum)},
                   plan, problem);
    add_segments(product.operation, last_axes(all, 2).transpose(), product.y,
                 product.batch.with_dense(Batch::left, distance).with_dense(Batch::right, 0),
                 product.scaling);
}

Shape matvec_shape(std::string_view name, const Shape& a, const Shape& x) {
    if (a.rank() < 2 || x.rank() < 1 || a[a.rank() - 1] != x[x.rank() - 1]) {
        fail(
            "{}: cannot multiply shape {} by shape {}; it takes an (m, n) matrix and an (n,) vector, or "
            "batches of them, (..., m, n) and (..., n)",
            name, a, x);
    }
    return batch_shape(name, a, x, {2, 1}, {a[a.rank() - 2]});
}

Invocation matvec_call(std::string_view name, const AnyExpr& matrix, const AnyExpr& vector,
                       const ProductTarget* target = nullptr) {
    const Shape& a = node_of(matrix, name)->shape();
    const Shape& x = node_of(vector, name)->shape();
    const Shape shape = matvec_shape(name, a, x);
    const DType dtype = product_type(name, matrix, vector, target != nullptr ? &target->view : nullptr);
    const auto run = [name](auto factors, const AnyView& y, const Scaling& scaling) {
        const AnyView matrices = view_of(factors[0], name);
        const AnyView vectors = packed_if_cheap(view_of(factors[1], name), matrices.size());
        launch_matvec(name, last_axes(matrices, 2), last_axes(vectors, 1), last_axes(y, 1),
                      Batch({leading_axes(matrices, 2), leading_axes(vectors, 1), leading_axes(y, 1)}),
                      scaling);
    };
    std::vector factors{without_repeats(matrix, 2), without_repeats(vector, 1)};
    std::vector<Split> splits = batch_splits(factors[0].shape(), factors[1].shape(), {2, 1});
    splits.push_back({{-2, Split::whole}, -1});
    splits.push_back({{-1, -1}, Split::summed});
    return Multiplication{name, {a, x}, {dtype, shape}, run, std::move(splits), true}.of(std::move(factors),
                                                                                         target);
}

void matvec_into(std::string_view name, AnyExpr a, AnyExpr x, const ProductTarget& target) {
    Invocation call = matvec_call(name, take(std::move(a)), take(std::move(x)), &target);
    std::move(call).run_into(target.view);
}

}  // namespace

AnyView packed_if_cheap(const AnyView& vectors, std::uint64_t matrix_items) {
    return !vectors.is_contiguous() && vectors.size() <= matrix_items / 128 ? AnyView(vectors.clone())
                                                                            : vectors;
}

void launch_matvec(std::string_view name, const AnyView& a, const AnyView& x, const AnyView& y,
                   const Batch& batch, const Scaling& scaling) {
    const std::uint64_t rows = a.shape()[0];
    if (batch.count() == 1 || !batch.is_one_matrix(rows, stride_of(a, 0), stride_of(y, 0)))
        return run_passes({name, a, &x, y, batch, scaling});
    // Matrices that follow each other and share their vector are one tall matrix.
    AnyView tall = a;
    AnyView all = y;
    Access::layout(tall) = {
        {batch.count() * rows, a.shape()[1]}, {stride_of(a, 0), stride_of(a, 1)}, Access::layout(a).offset};
    Access::layout(all) = {batch.count() * rows, {stride_of(y, 0)}, Access::layout(y).offset};
    run_passes({name, tall, &x, all, Batch(), scaling});
}

void add_segments(std::string_view name, const AnyView& parts, const AnyView& y, const Batch& batch,
                  const Scaling& scaling) {
    run_passes({name, parts, nullptr, y, batch, scaling});
}

AnyExpr lazy_matvec(const AnyExpr& matrix, const AnyExpr& vector) {
    return matvec_call("matvec", matrix, vector).lazy();
}

}  // namespace detail

AnyArray matvec(const AnyExpr& matrix, const AnyExpr& vector) {
    return detail::matvec_call("matvec", matrix, vector).run();
}

void matvec(AnyExpr matrix, AnyExpr vector, const Out<AnyView>& result) {
    detail::matvec_into("matvec", std::move(matrix), std::move(vector), {result.target});
}

void gemv(const AnyExpr& alpha, AnyExpr a, AnyExpr x, const AnyExpr& beta, const AnyView& y) {
    detail::matvec_into("gemv", std::move(a), std::move(x), {y, alpha, beta});
}

}  // namespace clave
